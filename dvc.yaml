# The pipeline's graph, which the Snakefile reads too. A stage runs once for each of its `jobs` in params.yaml.
# `restyle sync` writes the stages of the methods from their steps, and in every stage's `deps` the code that it imports.
# The rest is yours to edit. `meta` is what Snakemake reserves for a stage: docs/experiments.md gives its keys.
# A params.yaml may lack a group of jobs.
vars:
- {jobs: {corpora: {}, teach: {}, read_pairs: {}, nar: {}, distill: {}, nar_kd: {}, search: {}, edit: {}, retrieval: {}, autoencoder: {}, autoencoder_cl: {}, latent: {}, sweep_latent: {}, seq2seq: {}, llm: {}, train_compact: {}, redecode: {}, transfer: {}, evaluate: {}, agreement: {}, tabulate: {}}}
stages:
  fetch:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh corpus:fetch ${item}
      meta: {downloads: true}
      deps: ['${item.origin}',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/data/files, src/restyle/methods/run.py, src/restyle/text/sentences.py, src/restyle/text/styles.py,
        src/restyle/text/tokens.py, stages/corpus.py, stages/run.sh, stages/stage.py]
      params: ['corpora.${item.corpus}.data']
      outs: ['${item.dir}/raw': {push: false}]

  fetch_models:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh pinning:fetch_models ${item}
      meta: {downloads: true}
      deps: [
        src/restyle/core, src/restyle/data/corpora, src/restyle/data/corpus.py, src/restyle/data/files,
        src/restyle/methods/run.py, src/restyle/metrics/cache.py, src/restyle/metrics/metric.py,
        src/restyle/metrics/quality, src/restyle/metrics/settings.py, src/restyle/nn, src/restyle/text/language.py,
        src/restyle/text/styles.py, src/restyle/text/tokens.py, stages/pinning.py, stages/run.sh, stages/stage.py]
      params: [pretrained, 'corpora.${item.corpus}.outside']
      outs: ['${item.dir}/judges/pretrained.json']

  preprocess:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh corpus:preprocess ${item}
      deps: ['${item.dir}/raw',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/data/files, src/restyle/methods/run.py, src/restyle/text/sentences.py, src/restyle/text/styles.py,
        src/restyle/text/tokens.py, stages/corpus.py, stages/run.sh, stages/stage.py]
      params: ['corpora.${item.corpus}.data']
      outs: ['${item.dir}/text': {push: false}, '${item.dir}/test': {push: false}, '${item.dir}/held-out.txt': {push: false}, '${item.dir}/counts.json']

  guide:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:train_guide ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/word_models.py, src/restyle/nn,
        src/restyle/pipeline/classifier_steps.py, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [guide, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/guide']
      plots: ['${item.dir}/curves/guide.csv': {x: step, y: loss}]

  selector:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:train_selector ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/word_models.py, src/restyle/nn,
        src/restyle/pipeline/classifier_steps.py, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [selector, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/selector']
      plots: ['${item.dir}/curves/selector.csv': {x: step, y: loss}]

  judge_textcnn:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:textcnn ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/word_models.py, src/restyle/nn,
        src/restyle/pipeline/classifier_steps.py, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [judges.textcnn, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/judges/textcnn']
      plots: ['${item.dir}/curves/textcnn.csv': {x: step, y: loss}]

  judge_fasttext:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:fasttext ${item}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/word_models.py, src/restyle/nn,
        src/restyle/pipeline/classifier_steps.py, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [judges.fasttext]
      outs: ['${item.dir}/judges/fasttext.bin']

  judge_gru:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:gru ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/word_models.py, src/restyle/nn,
        src/restyle/pipeline/classifier_steps.py, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [judges.gru, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/judges/gru']
      plots: ['${item.dir}/curves/gru.csv': {x: step, y: loss}]

  judge_ngram:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:ngram ${item}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/word_models.py, src/restyle/nn,
        src/restyle/pipeline/classifier_steps.py, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [judges.ngram]
      outs: ['${item.dir}/judges/ngram.arpa': {push: false}]

  judge_vectors:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:vectors ${item}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/word_models.py, src/restyle/nn,
        src/restyle/pipeline/classifier_steps.py, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [judges.vectors]
      outs: ['${item.dir}/judges/vectors']

  teach:
    foreach: ${jobs.teach}
    do:
      cmd: sh stages/run.sh restyle.training.teachers:teach ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', '${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}',
        src/restyle/api, src/restyle/core, src/restyle/data/corpora, src/restyle/data/corpus.py, src/restyle/data/files,
        src/restyle/methods/method.py, src/restyle/methods/rewriter.py, src/restyle/methods/run.py,
        src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py, src/restyle/text/documents,
        src/restyle/text/edits.py, src/restyle/text/english.py, src/restyle/text/guard, src/restyle/text/masking.py,
        src/restyle/text/sentences.py, src/restyle/text/styles.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, src/restyle/training/teachers.py, stages/run.sh, stages/stage.py]
      outs: ['${item.dir}/taught/${item.variant}-s${item.seed}.jsonl': {push: false}]

  read_pairs:
    foreach: ${jobs.read_pairs}
    do:
      cmd: sh stages/run.sh restyle.training.teachers:read_pairs ${item}
      deps: ['${item.dir}/text', '${item.dir}/held-out.txt', '${item.dir}/guide', '${item.file}',
        src/restyle/api, src/restyle/core, src/restyle/data/corpora, src/restyle/data/corpus.py, src/restyle/data/files,
        src/restyle/methods/method.py, src/restyle/methods/rewriter.py, src/restyle/methods/run.py,
        src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py, src/restyle/text/documents,
        src/restyle/text/edits.py, src/restyle/text/english.py, src/restyle/text/guard, src/restyle/text/masking.py,
        src/restyle/text/sentences.py, src/restyle/text/styles.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, src/restyle/training/teachers.py, stages/run.sh, stages/stage.py]
      outs: ['${item.dir}/taught/${item.variant}.jsonl': {push: false}]

  train:
    foreach: ${jobs.nar}
    do:
      cmd: sh stages/run.sh restyle.methods.nar.training:train_variant ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/guide', '${item.dir}/selector',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/nar,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [nar, 'variants.${item.variant}', 'corpora.${item.corpus}.nar', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  distill:
    foreach: ${jobs.distill}
    do:
      cmd: sh stages/run.sh restyle.training.teachers:distill ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', '${item.dir}/models/${distill.teacher}-s${item.seed}', '${item.dir}/code/${distill.teacher}-s${item.seed}',
        src/restyle/api, src/restyle/core, src/restyle/data/corpora, src/restyle/data/corpus.py, src/restyle/data/files,
        src/restyle/methods/method.py, src/restyle/methods/nar, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py,
        src/restyle/text/documents, src/restyle/text/edits.py, src/restyle/text/english.py, src/restyle/text/guard,
        src/restyle/text/masking.py, src/restyle/text/sentences.py, src/restyle/text/styles.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, src/restyle/training/teachers.py, stages/run.sh,
        stages/stage.py]
      params: [distill]
      outs: ['${item.dir}/distilled/s${item.seed}': {push: false}]

  train_kd:
    foreach: ${jobs.nar_kd}
    do:
      cmd: sh stages/run.sh restyle.methods.nar.training:train_variant ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/guide', '${item.dir}/selector', '${item.dir}/distilled/s${item.seed}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/nar,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [nar, 'variants.${item.variant}', 'corpora.${item.corpus}.nar', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  search:
    foreach: ${jobs.search}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.presets:fit_search ${item}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/edit, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [search, 'variants.${item.variant}', 'corpora.${item.corpus}.search']
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}': {push: false}, '${item.dir}/code/${item.variant}-s${item.seed}': {push: false}]

  lessons:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.training:write_lessons ${item}
      meta: {threads: 8}
      deps: ['${item.dir}/text', '${item.dir}/guide', '${item.dir}/models/edit-search-s${item.seed}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/edit, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [edit.lessons, 'variants.${item.variant}', 'corpora.${item.corpus}.edit']
      outs: ['${item.dir}/lessons/${item.variant}-s${item.seed}': {push: false}]

  train_edit:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.training:train_tagger ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/selector', '${item.dir}/models/edit-search-s${item.seed}', '${item.dir}/lessons/${item.variant}-s${item.seed}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/edit, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [edit, 'variants.${item.variant}', 'corpora.${item.corpus}.edit', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  sweep:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.analyses:sweep ${item}
      deps: ['${item.dir}/test', '${item.dir}/judges/textcnn', '${item.dir}/models/${item.variant}-s${item.seed}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/edit, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py,
        src/restyle/metrics/cache.py, src/restyle/metrics/gru.py, src/restyle/metrics/judges.py,
        src/restyle/metrics/metric.py, src/restyle/metrics/overlap.py, src/restyle/metrics/pretrained.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/typed_reviews.py, src/restyle/metrics/typed_reviews.tsv,
        src/restyle/metrics/word_models.py, src/restyle/nn, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      plots: ['${item.dir}/sweeps/${item.variant}-s${item.seed}.csv': {x: acc, y: self_bleu, template: scatter}]

  probe:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.analyses:probe ${item}
      meta: {mem_mb: 2500}
      deps: ['${item.dir}/text', '${item.dir}/judges', '${item.dir}/models/${item.variant}-s${item.seed}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/edit, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py,
        src/restyle/metrics/cache.py, src/restyle/metrics/gru.py, src/restyle/metrics/judges.py,
        src/restyle/metrics/metric.py, src/restyle/metrics/overlap.py, src/restyle/metrics/pretrained.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/typed_reviews.py, src/restyle/metrics/typed_reviews.tsv,
        src/restyle/metrics/word_models.py, src/restyle/nn, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      metrics: ['${item.dir}/probes/${item.variant}-s${item.seed}.json']

  embed:
    foreach: ${jobs.retrieval}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:embed ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/latent, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [latent.retrieval.embedding]
      outs: ['${item.dir}/embeddings': {push: false}]

  retrieve:
    foreach: ${jobs.retrieval}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:retrieve ${item}
      deps: ['${item.dir}/text', '${item.dir}/embeddings',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/latent, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [latent.retrieval.pairs]
      outs: ['${item.dir}/pairs': {push: false}]
      metrics: ['${item.dir}/retrieval.json']

  autoencoder:
    foreach: ${jobs.autoencoder}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:fit_autoencoder ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/latent, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [latent.autoencoder, 'variants.${item.variant}', 'corpora.${item.corpus}.latent.autoencoder', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/autoencoders/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/autoencoder-${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  autoencoder_cl:
    foreach: ${jobs.autoencoder_cl}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:fit_autoencoder ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/pairs',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/latent, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [latent.autoencoder, 'variants.${item.variant}', 'corpora.${item.corpus}.latent.autoencoder', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/autoencoders/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/autoencoder-${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  train_latent:
    foreach: ${jobs.latent}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:train ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/selector', '${item.dir}/autoencoders/${item.owner}-s${item.seed}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/latent, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/bleu.py, src/restyle/text/edits.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [latent, 'variants.${item.variant}', 'corpora.${item.corpus}.latent', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/latent-sums/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/${item.variant}-s${item.seed}.csv': {x: step, y: loss}, '${item.dir}/tuning/${item.variant}-s${item.seed}.csv': {x: acc, y: self_bleu, template: scatter}]

  sweep_latent:
    foreach: ${jobs.sweep_latent}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.analyses:sweep ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/test', '${item.dir}/judges/fasttext.bin', '${item.dir}/judges/textcnn', '${item.dir}/latent-sums',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/latent, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py,
        src/restyle/metrics/metric.py, src/restyle/metrics/overlap.py, src/restyle/metrics/settings.py,
        src/restyle/metrics/word_models.py, src/restyle/nn, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [grid.seeds]
      plots: ['${item.dir}/figures/self-bleu.csv': {x: acc_fasttext, y: self_bleu, template: stages/by_model.vl.json}, '${item.dir}/figures/human-bleu.csv': {x: acc_fasttext, y: human_bleu, template: stages/by_model.vl.json}, '${item.dir}/figures/robustness.csv': {x: label_change, y: suc, template: stages/by_model.vl.json}]

  train_critic:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.training:train_critic ${item}
      meta: {gpu: whole, mem_mb: 8000}
      deps: ['${item.dir}/text', '${item.dir}/taught/people/${item.variant}-s${item.seed}.jsonl',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/methods/method.py, src/restyle/methods/rewriter.py, src/restyle/methods/run.py,
        src/restyle/methods/seq2seq, src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py,
        src/restyle/text/edits.py, src/restyle/text/sentences.py, src/restyle/text/tokens.py, src/restyle/text/units.py,
        stages/run.sh, stages/stage.py]
      params: [seq2seq.critic, seq2seq.lowercase, 'variants.${item.variant}', 'corpora.${item.corpus}.seq2seq', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/critics/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/critic-${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  choose_pairs:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.pairs:choose_pairs ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', '${item.dir}/critics/${item.variant}-s${item.seed}', '${item.dir}/taught/people/${item.variant}-s${item.seed}.jsonl', '${item.pairs}',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/methods/method.py, src/restyle/methods/rewriter.py, src/restyle/methods/run.py,
        src/restyle/methods/seq2seq, src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py,
        src/restyle/text/edits.py, src/restyle/text/sentences.py, src/restyle/text/tokens.py, src/restyle/text/units.py,
        stages/run.sh, stages/stage.py]
      params: [seq2seq.pairs, seq2seq.critic.base, seq2seq.lowercase, 'variants.${item.variant}', 'corpora.${item.corpus}.seq2seq']
      outs: ['${item.dir}/learnt/first/${item.variant}-s${item.seed}.jsonl': {push: false}]

  fine_tune:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.training:first_round ${item}
      meta: {gpu: whole, mem_mb: 8000}
      deps: ['${item.dir}/text', '${item.dir}/learnt/first/${item.variant}-s${item.seed}.jsonl',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/methods/method.py, src/restyle/methods/rewriter.py, src/restyle/methods/run.py,
        src/restyle/methods/seq2seq, src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py,
        src/restyle/text/edits.py, src/restyle/text/sentences.py, src/restyle/text/tokens.py, src/restyle/text/units.py,
        stages/run.sh, stages/stage.py]
      params: [seq2seq.base, seq2seq.epochs, seq2seq.train, seq2seq.pairs, seq2seq.lowercase, 'variants.${item.variant}', 'corpora.${item.corpus}.seq2seq', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/fine-tuned/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  train_seq2seq:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.training:finish ${item}
      meta: {gpu: whole, mem_mb: 8000}
      deps: ['${item.dir}/text', '${item.dir}/critics/${item.variant}-s${item.seed}', '${item.dir}/learnt/first/${item.variant}-s${item.seed}.jsonl', '${item.dir}/fine-tuned/${item.variant}-s${item.seed}',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/methods/method.py, src/restyle/methods/rewriter.py, src/restyle/methods/run.py,
        src/restyle/methods/seq2seq, src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py,
        src/restyle/text/edits.py, src/restyle/text/sentences.py, src/restyle/text/tokens.py, src/restyle/text/units.py,
        stages/run.sh, stages/stage.py]
      params: [seq2seq, 'variants.${item.variant}', 'corpora.${item.corpus}.seq2seq', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/learnt/${item.variant}-s${item.seed}.jsonl': {push: false}, '${item.dir}/code/${item.variant}-s${item.seed}']

  transfer:
    foreach: ${jobs.transfer}
    do:
      cmd: sh stages/run.sh transfer:transfer ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/test', '${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}',
        src/restyle/api, src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/text/alignment.py,
        src/restyle/text/documents, src/restyle/text/edits.py, src/restyle/text/english.py, src/restyle/text/guard,
        src/restyle/text/masking.py, src/restyle/text/sentences.py, src/restyle/text/styles.py,
        src/restyle/text/tokens.py, src/restyle/text/units.py, stages/run.sh, stages/stage.py, stages/transfer.py]
      params: [inference]
      outs: ['${item.dir}/outputs/${item.variant}-s${item.seed}.txt': {push: false}, '${item.dir}/outputs/${item.variant}-s${item.seed}.json', '${item.dir}/outputs/typed/${item.variant}-s${item.seed}.txt': {push: false}]

  evaluate_baselines:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh scoring:baselines ${item}
      meta: {mem_mb: 3500}
      deps: ['${item.dir}/text', '${item.dir}/test', '${item.dir}/judges',
        src/restyle/core, src/restyle/data/corpora, src/restyle/data/corpus.py, src/restyle/data/files,
        src/restyle/methods/run.py, src/restyle/metrics/cache.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/judges.py, src/restyle/metrics/metric.py, src/restyle/metrics/overlap.py,
        src/restyle/metrics/pretrained.py, src/restyle/metrics/quality, src/restyle/metrics/settings.py,
        src/restyle/metrics/word_models.py, src/restyle/metrics/yardsticks.py, src/restyle/nn,
        src/restyle/text/language.py, src/restyle/text/styles.py, src/restyle/text/tokens.py, stages/run.sh,
        stages/scoring.py, stages/stage.py]
      params: [yardsticks]
      outs: ['data/${profile}/_scores/${item.corpus}/baselines.json', 'data/${profile}/_scores/${item.corpus}/baselines.jsonl': {push: false}]

  evaluate:
    foreach: ${jobs.evaluate}
    do:
      cmd: sh stages/run.sh scoring:trained ${item}
      meta: {mem_mb: 3500}
      deps: ['${item.dir}/text', '${item.dir}/test', '${item.dir}/judges', '${item.dir}/outputs',
        src/restyle/core, src/restyle/data/corpora, src/restyle/data/corpus.py, src/restyle/data/files,
        src/restyle/methods/run.py, src/restyle/metrics/cache.py, src/restyle/metrics/gru.py,
        src/restyle/metrics/judges.py, src/restyle/metrics/metric.py, src/restyle/metrics/overlap.py,
        src/restyle/metrics/pretrained.py, src/restyle/metrics/quality, src/restyle/metrics/settings.py,
        src/restyle/metrics/word_models.py, src/restyle/metrics/yardsticks.py, src/restyle/nn,
        src/restyle/text/language.py, src/restyle/text/styles.py, src/restyle/text/tokens.py, stages/run.sh,
        stages/scoring.py, stages/stage.py]
      params: [grid.seeds, 'grid.corpora.${item.corpus}']
      outs: ['data/${profile}/_scores/${item.corpus}/trained.json', 'data/${profile}/_scores/${item.corpus}/trained.jsonl': {push: false}]

  fetch_ratings:
    foreach: ${jobs.agreement}
    do:
      cmd: sh stages/run.sh corpus:fetch_ratings ${item}
      meta: {downloads: true}
      deps: [
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/data/files, src/restyle/methods/run.py, src/restyle/text/sentences.py, src/restyle/text/styles.py,
        src/restyle/text/tokens.py, stages/corpus.py, stages/run.sh, stages/stage.py]
      outs: ['data/${profile}/_ratings/${item.rated}': {push: false}]

  agreement:
    foreach: ${jobs.agreement}
    do:
      cmd: sh stages/run.sh agreeing:correlate ${item}
      meta: {mem_mb: 3500}
      deps: ['${item.dir}/judges', 'data/${profile}/_ratings/${item.rated}',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/data/files, src/restyle/methods/run.py, src/restyle/metrics/agreement.py,
        src/restyle/metrics/cache.py, src/restyle/metrics/gru.py, src/restyle/metrics/judges.py,
        src/restyle/metrics/metric.py, src/restyle/metrics/overlap.py, src/restyle/metrics/pretrained.py,
        src/restyle/metrics/quality, src/restyle/metrics/settings.py, src/restyle/metrics/significance.py,
        src/restyle/metrics/word_models.py, src/restyle/nn, src/restyle/report, src/restyle/text/escaping.py,
        src/restyle/text/language.py, src/restyle/text/styles.py, src/restyle/text/tokens.py, stages/agreeing.py,
        stages/run.sh, stages/stage.py]
      outs: ['reports/${profile}/agreement/${item.rated}.csv', 'reports/${profile}/agreement/${item.rated}.md']

  tabulate:
    foreach: ${jobs.tabulate}
    do:
      cmd: sh stages/run.sh reporting:tabulate ${item}
      deps: ['data/${profile}/_scores',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/data/files, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/metrics/agreement.py, src/restyle/metrics/metric.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/significance.py, src/restyle/nn,
        src/restyle/pipeline/graph.py, src/restyle/pipeline/planning.py, src/restyle/pipeline/profiles.py,
        src/restyle/pipeline/schema.py, src/restyle/report, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/escaping.py, src/restyle/text/tokens.py, src/restyle/text/units.py, stages/reporting.py,
        stages/run.sh, stages/stage.py]
      params: [params.yaml: null]    # All of it, so that no edit escapes validation.
      outs: ['reports/${profile}/results.csv', 'reports/${profile}/results.md', 'reports/${profile}/summary.md', 'reports/${profile}/agreement/README.md']
      metrics: ['reports/${profile}/metrics.json']

  report_corpus:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh reporting:corpus_report ${item}
      deps: ['${item.dir}', 'data/${profile}/_scores/${item.corpus}', reports/ratings, reports/bench,
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/data/files, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/metrics/agreement.py, src/restyle/metrics/metric.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/significance.py, src/restyle/nn,
        src/restyle/pipeline/graph.py, src/restyle/pipeline/planning.py, src/restyle/pipeline/profiles.py,
        src/restyle/pipeline/schema.py, src/restyle/report, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/escaping.py, src/restyle/text/tokens.py, src/restyle/text/units.py, stages/reporting.py,
        stages/run.sh, stages/stage.py]
      params: [params.yaml: null]
      outs: ['reports/${profile}/corpora/${item.corpus}': {push: false}]

  report:
    foreach: ${jobs.tabulate}
    do:
      cmd: sh stages/run.sh reporting:page ${item}
      deps: ['reports/${profile}/corpora', 'reports/${profile}/agreement',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/data/files, src/restyle/methods/method.py, src/restyle/methods/rewriter.py,
        src/restyle/methods/run.py, src/restyle/metrics/agreement.py, src/restyle/metrics/metric.py,
        src/restyle/metrics/settings.py, src/restyle/metrics/significance.py, src/restyle/nn,
        src/restyle/pipeline/graph.py, src/restyle/pipeline/planning.py, src/restyle/pipeline/profiles.py,
        src/restyle/pipeline/schema.py, src/restyle/report, src/restyle/text/alignment.py, src/restyle/text/edits.py,
        src/restyle/text/escaping.py, src/restyle/text/tokens.py, src/restyle/text/units.py, stages/reporting.py,
        stages/run.sh, stages/stage.py]
      params: [params.yaml: null]
      outs: ['reports/${profile}/report.html': {push: false}]

  describe_llm:
    foreach: ${jobs.llm}
    do:
      cmd: sh stages/run.sh restyle.methods.llm.model:describe ${item}
      deps: ['${item.dir}/text',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/llm, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/documents, src/restyle/text/edits.py,
        src/restyle/text/english.py, src/restyle/text/guard, src/restyle/text/masking.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [llm, 'variants.${item.variant}', 'corpora.${item.corpus}.llm']
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}']

  gather_people:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.pairs:gather_people ${item}
      meta: {downloads: true}
      deps: ['${item.dir}/text', '${item.dir}/held-out.txt',
        src/restyle/core, src/restyle/corpora, src/restyle/data/corpora, src/restyle/data/corpus.py,
        src/restyle/methods/method.py, src/restyle/methods/rewriter.py, src/restyle/methods/run.py,
        src/restyle/methods/seq2seq, src/restyle/methods/time_limit.py, src/restyle/nn, src/restyle/text/alignment.py,
        src/restyle/text/edits.py, src/restyle/text/sentences.py, src/restyle/text/tokens.py, src/restyle/text/units.py,
        stages/run.sh, stages/stage.py]
      params: [seq2seq.pairs, seq2seq.lowercase, 'variants.${item.variant}', 'corpora.${item.corpus}.seq2seq']
      outs: ['${item.dir}/taught/people/${item.variant}-s${item.seed}.jsonl': {push: false}]

  train_compact:
    foreach: ${jobs.train_compact}
    do:
      cmd: sh stages/run.sh restyle.methods.compact.steps:train_compact ${item}
      meta: {gpu: whole, mem_mb: 4000}
      deps: ['${item.dir}/text', '${item.pairs}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/compact, src/restyle/methods/method.py,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/documents, src/restyle/text/edits.py,
        src/restyle/text/english.py, src/restyle/text/guard, src/restyle/text/masking.py, src/restyle/text/tokens.py,
        src/restyle/text/units.py, stages/run.sh, stages/stage.py]
      params: [compact, 'variants.${item.variant}', 'corpora.${item.corpus}.compact', runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}']
      plots: ['${item.dir}/curves/${item.variant}-s${item.seed}.csv': {x: step, y: loss}]

  redecode:
    foreach: ${jobs.redecode}
    do:
      cmd: sh stages/run.sh restyle.methods.nar.method:redecode ${item}
      deps: ['${item.dir}/models/${item.weights}-s${item.seed}', '${item.dir}/code/${item.weights}-s${item.seed}',
        src/restyle/core, src/restyle/data/corpus.py, src/restyle/methods/method.py, src/restyle/methods/nar,
        src/restyle/methods/rewriter.py, src/restyle/methods/run.py, src/restyle/methods/time_limit.py, src/restyle/nn,
        src/restyle/text/alignment.py, src/restyle/text/edits.py, src/restyle/text/tokens.py, src/restyle/text/units.py,
        stages/run.sh, stages/stage.py]
      params: [redecode, 'variants.${item.variant}', 'corpora.${item.corpus}.redecode']
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/code/${item.variant}-s${item.seed}']
