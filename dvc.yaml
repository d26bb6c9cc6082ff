# The pipeline's graph, which the Snakefile reads too. A stage runs once for each of its `jobs` in params.yaml.
# `restyle sync` writes the stages of the methods from their steps, and gives every stage the fingerprint of its code.
# The rest is yours to edit. `meta` is what Snakemake reserves for a stage: docs/experiments.md gives its keys.
# A params.yaml may lack a group of jobs.
vars:
- {jobs: {corpora: {}, teach: {}, read_pairs: {}, nar: {}, distill: {}, nar_kd: {}, search: {}, edit: {}, retrieval: {}, autoencoder: {}, autoencoder_cl: {}, latent: {}, sweep_latent: {}, seq2seq: {}, take_default: {}, llm: {}, redecode: {}, rescore: {}, transfer: {}, agreement: {}, tabulate: {}}}
stages:
  fingerprint:  # It validates params.yaml, and writes down what each other stage uses of the code and the settings.
    cmd: sh stages/run.sh restyle.pipeline.fingerprints:write_fingerprints --stages 3382c32e
    deps: [params.yaml, src, stages]
    outs: [data/_fingerprints]

  fetch:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh corpus:fetch ${item}
      meta: {downloads: true}
      deps: ['${item.origin}', data/_fingerprints/code/fetch.json]
      params: ['corpora.${item.corpus}.data']
      outs: ['${item.dir}/raw': {push: false}]

  fetch_models:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh pinning:fetch_models ${item}
      meta: {downloads: true}
      deps: [data/_fingerprints/code/fetch_models.json]
      params: [pretrained, 'corpora.${item.corpus}.outside']
      outs: ['${item.dir}/judges/pretrained.json']

  preprocess:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh corpus:preprocess ${item}
      deps: ['${item.dir}/raw', data/_fingerprints/code/preprocess.json]
      params: ['corpora.${item.corpus}.data']
      outs: ['${item.dir}/text': {push: false}, '${item.dir}/test': {push: false}, '${item.dir}/held-out.txt': {push: false}, '${item.dir}/counts.json']

  guide:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:train_guide ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', data/_fingerprints/code/guide.json]
      params: [guide, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/guide', '${item.dir}/curves/guide.csv']

  selector:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:train_selector ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', data/_fingerprints/code/selector.json]
      params: [selector, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/selector', '${item.dir}/curves/selector.csv']

  judge_textcnn:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:textcnn ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', data/_fingerprints/code/judge_textcnn.json]
      params: [judges.textcnn, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/judges/textcnn', '${item.dir}/curves/textcnn.csv']

  judge_fasttext:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:fasttext ${item}
      deps: ['${item.dir}/text', data/_fingerprints/code/judge_fasttext.json]
      params: [judges.fasttext]
      outs: ['${item.dir}/judges/fasttext.bin']

  judge_gru:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:gru ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', data/_fingerprints/code/judge_gru.json]
      params: [judges.gru, runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/judges/gru', '${item.dir}/curves/gru.csv']

  judge_ngram:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:ngram ${item}
      deps: ['${item.dir}/text', data/_fingerprints/code/judge_ngram.json]
      params: [judges.ngram]
      outs: ['${item.dir}/judges/ngram.arpa': {push: false}]

  judge_vectors:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh restyle.pipeline.classifier_steps:vectors ${item}
      deps: ['${item.dir}/text', data/_fingerprints/code/judge_vectors.json]
      params: [judges.vectors]
      outs: ['${item.dir}/judges/vectors']

  teach:
    foreach: ${jobs.teach}
    do:
      cmd: sh stages/run.sh restyle.training.teachers:teach ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', '${item.dir}/models/${item.variant}-s${item.seed}', 'data/_fingerprints/load/${item.variant}.json', data/_fingerprints/code/teach.json]
      outs: ['${item.dir}/taught/${item.variant}-s${item.seed}.jsonl': {push: false}]

  read_pairs:
    foreach: ${jobs.read_pairs}
    do:
      cmd: sh stages/run.sh restyle.training.teachers:read_pairs ${item}
      deps: ['${item.dir}/text', '${item.dir}/held-out.txt', '${item.dir}/guide', '${item.file}', data/_fingerprints/code/read_pairs.json]
      outs: ['${item.dir}/taught/${item.variant}.jsonl': {push: false}]

  train:
    foreach: ${jobs.nar}
    do:
      cmd: sh stages/run.sh restyle.methods.nar.training:train_variant ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/guide', '${item.dir}/selector', 'data/_fingerprints/settings/train/${item.corpus}/${item.variant}.json', data/_fingerprints/code/train.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/curves/${item.variant}-s${item.seed}.csv']

  distill:
    foreach: ${jobs.distill}
    do:
      cmd: sh stages/run.sh restyle.training.teachers:distill ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', '${item.dir}/models/${distill.teacher}-s${item.seed}', 'data/_fingerprints/load/${distill.teacher}.json', data/_fingerprints/code/distill.json]
      params: [distill]
      outs: ['${item.dir}/distilled/s${item.seed}': {push: false}]

  train_kd:
    foreach: ${jobs.nar_kd}
    do:
      cmd: sh stages/run.sh restyle.methods.nar.training:train_variant ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/guide', '${item.dir}/selector', '${item.dir}/distilled/s${item.seed}', 'data/_fingerprints/settings/train_kd/${item.corpus}/${item.variant}.json', data/_fingerprints/code/train_kd.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/curves/${item.variant}-s${item.seed}.csv']

  search:
    foreach: ${jobs.search}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.presets:fit_search ${item}
      deps: ['${item.dir}/text', 'data/_fingerprints/settings/search/${item.corpus}/${item.variant}.json', data/_fingerprints/code/search.json]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}': {push: false}]

  lessons:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.training:write_lessons ${item}
      meta: {threads: 8}
      deps: ['${item.dir}/text', '${item.dir}/guide', '${item.dir}/models/edit-search-s${item.seed}', 'data/_fingerprints/settings/lessons/${item.corpus}/${item.variant}.json', data/_fingerprints/code/lessons.json]
      outs: ['${item.dir}/lessons/${item.variant}-s${item.seed}': {push: false}]

  train_edit:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.training:train_tagger ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/selector', '${item.dir}/models/edit-search-s${item.seed}', '${item.dir}/lessons/${item.variant}-s${item.seed}', 'data/_fingerprints/settings/train_edit/${item.corpus}/${item.variant}.json', data/_fingerprints/code/train_edit.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/curves/${item.variant}-s${item.seed}.csv']

  sweep:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.analyses:sweep ${item}
      deps: ['${item.dir}/test', '${item.dir}/judges/textcnn', '${item.dir}/models/${item.variant}-s${item.seed}', data/_fingerprints/code/sweep.json]
      outs: ['${item.dir}/sweeps/${item.variant}-s${item.seed}.csv']

  probe:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh restyle.methods.edit.analyses:probe ${item}
      meta: {mem_mb: 2500}
      deps: ['${item.dir}/text', '${item.dir}/judges', '${item.dir}/models/${item.variant}-s${item.seed}', data/_fingerprints/code/probe.json]
      outs: ['${item.dir}/probes/${item.variant}-s${item.seed}.json']

  embed:
    foreach: ${jobs.retrieval}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:embed ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', data/_fingerprints/code/embed.json]
      params: [latent.retrieval.embedding]
      outs: ['${item.dir}/embeddings': {push: false}]

  retrieve:
    foreach: ${jobs.retrieval}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:retrieve ${item}
      deps: ['${item.dir}/text', '${item.dir}/embeddings', data/_fingerprints/code/retrieve.json]
      params: [latent.retrieval.pairs]
      outs: ['${item.dir}/pairs': {push: false}, '${item.dir}/retrieval.json']

  autoencoder:
    foreach: ${jobs.autoencoder}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:fit_autoencoder ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', 'data/_fingerprints/settings/autoencoder/${item.corpus}/${item.variant}.json', data/_fingerprints/code/autoencoder.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/autoencoders/${item.variant}-s${item.seed}', '${item.dir}/curves/autoencoder-${item.variant}-s${item.seed}.csv']

  autoencoder_cl:
    foreach: ${jobs.autoencoder_cl}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:fit_autoencoder ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/pairs', 'data/_fingerprints/settings/autoencoder_cl/${item.corpus}/${item.variant}.json', data/_fingerprints/code/autoencoder_cl.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/autoencoders/${item.variant}-s${item.seed}', '${item.dir}/curves/autoencoder-${item.variant}-s${item.seed}.csv']

  train_latent:
    foreach: ${jobs.latent}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.steps:train ${item}
      meta: {gpu: whole}
      deps: ['${item.dir}/text', '${item.dir}/selector', '${item.dir}/autoencoders/${item.owner}-s${item.seed}', 'data/_fingerprints/settings/train_latent/${item.corpus}/${item.variant}.json', data/_fingerprints/code/train_latent.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/latent-sums/${item.variant}-s${item.seed}', '${item.dir}/curves/${item.variant}-s${item.seed}.csv', '${item.dir}/tuning/${item.variant}-s${item.seed}.csv']

  sweep_latent:
    foreach: ${jobs.sweep_latent}
    do:
      cmd: sh stages/run.sh restyle.methods.latent.analyses:sweep ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/test', '${item.dir}/judges/fasttext.bin', '${item.dir}/judges/textcnn', '${item.dir}/latent-sums', data/_fingerprints/code/sweep_latent.json]
      params: [grid.seeds]
      outs: ['${item.dir}/figures/self-bleu.csv', '${item.dir}/figures/robustness.csv']

  train_critic:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.critic_training:train_critic ${item}
      meta: {gpu: whole, mem_mb: 4000}
      deps: ['${item.dir}/text', '${item.dir}/taught/people/${item.variant}-s${item.seed}.jsonl', 'data/_fingerprints/settings/train_critic/${item.corpus}/${item.variant}.json', data/_fingerprints/code/train_critic.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/critics/${item.variant}-s${item.seed}', '${item.dir}/curves/critic-${item.variant}-s${item.seed}.csv']

  choose_pairs:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.pairs:choose_pairs ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/text', '${item.dir}/critics/${item.variant}-s${item.seed}', '${item.dir}/taught/people/${item.variant}-s${item.seed}.jsonl', '${item.pairs}', 'data/_fingerprints/settings/choose_pairs/${item.corpus}/${item.variant}.json', data/_fingerprints/code/choose_pairs.json]
      outs: ['${item.dir}/taught/chosen/${item.variant}-s${item.seed}.jsonl': {push: false}]

  train_seq2seq:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.training:train_adapter ${item}
      meta: {gpu: whole, mem_mb: 8000}
      deps: ['${item.dir}/text', '${item.dir}/taught/chosen/${item.variant}-s${item.seed}.jsonl', src/restyle/bundled/default, 'data/_fingerprints/settings/train_seq2seq/${item.corpus}/${item.variant}.json', data/_fingerprints/code/train_seq2seq.json]
      params: [runtime.device, runtime.deterministic, runtime.cuda_graphs]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}', '${item.dir}/learnt/${item.variant}-s${item.seed}.jsonl': {push: false}, '${item.dir}/curves/${item.variant}-s${item.seed}.csv']

  transfer:
    foreach: ${jobs.transfer}
    do:
      cmd: sh stages/run.sh transfer:transfer ${item}
      meta: {gpu: shared}
      deps: ['${item.dir}/test', '${item.dir}/models/${item.variant}-s${item.seed}', 'data/_fingerprints/load/${item.variant}.json', data/_fingerprints/code/transfer.json]
      params: [inference]
      outs: ['${item.dir}/outputs/${item.variant}-s${item.seed}.txt': {push: false}, '${item.dir}/outputs/${item.variant}-s${item.seed}.json', '${item.dir}/outputs/typed/${item.variant}-s${item.seed}.txt': {push: false}]

  evaluate_baselines:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh scoring:baselines ${item}
      meta: {threads: 8, mem_mb: 3500}
      deps: ['${item.dir}/text', '${item.dir}/test', '${item.dir}/judges', data/_fingerprints/code/evaluate_baselines.json]
      params: [yardsticks]
      outs: ['data/${profile}/_scores/${item.corpus}/judges.json', 'data/${profile}/_scores/${item.corpus}/baselines.jsonl': {push: false}]

  evaluate:
    foreach: ${jobs.transfer}
    do:
      cmd: sh stages/run.sh scoring:trained ${item}
      meta: {mem_mb: 3500}
      deps: ['${item.dir}/text', '${item.dir}/test', '${item.dir}/judges', '${item.dir}/outputs/${item.variant}-s${item.seed}.txt', data/_fingerprints/code/evaluate.json]
      outs: ['data/${profile}/_scores/${item.corpus}/${item.variant}-s${item.seed}.jsonl': {push: false}]

  fetch_ratings:
    foreach: ${jobs.agreement}
    do:
      cmd: sh stages/run.sh corpus:fetch_ratings ${item}
      meta: {downloads: true}
      deps: [data/_fingerprints/code/fetch_ratings.json]
      outs: ['data/${profile}/_ratings/${item.rated}': {push: false}]

  agreement:
    foreach: ${jobs.agreement}
    do:
      cmd: sh stages/run.sh agreeing:correlate ${item}
      meta: {mem_mb: 3500}
      deps: ['${item.dir}/judges', 'data/${profile}/_ratings/${item.rated}', data/_fingerprints/code/agreement.json]
      outs: ['reports/${profile}/agreement/${item.rated}.csv', 'reports/${profile}/agreement/${item.rated}.md']

  report_corpus:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh reporting:corpus_report ${item}
      deps: [params.yaml, '${item.dir}', 'data/${profile}/_scores/${item.corpus}', reports/ratings, reports/bench, data/_fingerprints/code/report_corpus.json]
      outs: ['reports/${profile}/corpora/${item.corpus}': {push: false}]
      metrics: ['metrics/${item.corpus}']
      plots:
      - reports/${profile}/plots/${item.corpus}/loss.csv: {x: step, y: loss, template: stages/by_model.vl.json, title: 'Training loss on ${item.corpus}'}
      - reports/${profile}/plots/${item.corpus}/dev-score.csv: {x: step, y: dev_score, template: stages/by_model.vl.json, title: 'Score on dev on ${item.corpus}'}
      - reports/${profile}/plots/${item.corpus}/trade-off.csv: {x: acc, y: self_bleu, template: stages/by_model.vl.json, title: 'Style against content on ${item.corpus}'}

  tabulate:
    foreach: ${jobs.tabulate}
    do:
      cmd: sh stages/run.sh reporting:tabulate ${item}
      deps: [params.yaml, 'reports/${profile}/corpora', data/_fingerprints/code/tabulate.json]
      outs: ['reports/${profile}/results.csv', 'reports/${profile}/results.md', 'reports/${profile}/summary.md', 'reports/${profile}/agreement/README.md']

  report:
    foreach: ${jobs.tabulate}
    do:
      cmd: sh stages/run.sh reporting:page ${item}
      deps: [params.yaml, 'reports/${profile}/corpora', 'reports/${profile}/agreement', data/_fingerprints/code/report.json]
      outs: ['reports/${profile}/report.html': {push: false}]

  describe_llm:
    foreach: ${jobs.llm}
    do:
      cmd: sh stages/run.sh restyle.methods.llm.model:describe ${item}
      deps: ['${item.dir}/text', 'data/_fingerprints/settings/describe_llm/${item.corpus}/${item.variant}.json', data/_fingerprints/code/describe_llm.json]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}']

  gather_people:
    foreach: ${jobs.seq2seq}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.pairs:gather_people ${item}
      meta: {downloads: true}
      deps: ['${item.dir}/text', '${item.dir}/held-out.txt', 'data/_fingerprints/settings/gather_people/${item.corpus}/${item.variant}.json', data/_fingerprints/code/gather_people.json]
      outs: ['${item.dir}/taught/people/${item.variant}-s${item.seed}.jsonl': {push: false}]

  redecode:
    foreach: ${jobs.redecode}
    do:
      cmd: sh stages/run.sh restyle.methods.nar.method:redecode ${item}
      deps: ['${item.dir}/models/${item.weights}-s${item.seed}', 'data/_fingerprints/settings/redecode/${item.corpus}/${item.variant}.json', data/_fingerprints/code/redecode.json]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}']

  rescore:
    foreach: ${jobs.rescore}
    do:
      cmd: sh stages/run.sh restyle.methods.nar.method:redecode ${item}
      deps: ['${item.dir}/models/${item.weights}-s${item.seed}', '${item.dir}/models/${item.rescorer}-s${item.seed}', 'data/_fingerprints/settings/rescore/${item.corpus}/${item.variant}.json', data/_fingerprints/code/rescore.json]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}']

  take_default:
    foreach: ${jobs.take_default}
    do:
      cmd: sh stages/run.sh restyle.methods.seq2seq.training:take_default ${item}
      deps: ['${item.dir}/text', src/restyle/bundled/default, data/_fingerprints/code/take_default.json]
      outs: ['${item.dir}/models/${item.variant}-s${item.seed}']
