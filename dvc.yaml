# The only description of the graph: the Snakefile reads it from DVC.
# Each stage lists the folders of src/ that it imports, and tests/pipeline/test_graph.py checks those lists.
# `jobs` is the grid spelt out, at the end of params.yaml.
# `meta` is what Snakemake reserves for a stage. docs/experiments.md gives its keys and defaults.
stages:
  fetch:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh fetch ${item.corpus}
      meta: {downloads: true}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/fetch.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/files
        - src/restyle/corpora
        - ${item.origin}
      params:
        - corpora.${item.corpus}.data
      outs:
        - ${item.dir}/raw

  fetch_models:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh fetch_models ${item.corpus}
      meta: {downloads: true}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/fetch_models.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/metrics
      params:
        - pretrained
        - corpora.${item.corpus}.outside
      outs:
        - ${item.dir}/judges/pretrained.json

  preprocess:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh preprocess ${item.corpus}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/preprocess.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/files
        - src/restyle/corpora
        - ${item.dir}/raw
      params:
        - corpora.${item.corpus}.data
      outs:
        - ${item.dir}/text
        - ${item.dir}/test
        - ${item.dir}/counts.json

  guide:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh train_classifier ${item.corpus} guide
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_classifier.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - ${item.dir}/text
      params:
        - guide
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/guide
      plots:
        - ${item.dir}/curves/guide.csv: {x: step, y: loss}

  selector:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh train_classifier ${item.corpus} selector
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_classifier.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - ${item.dir}/text
      params:
        - selector
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/selector
      plots:
        - ${item.dir}/curves/selector.csv: {x: step, y: loss}

  judge_textcnn:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh train_classifier ${item.corpus} judges.textcnn
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_classifier.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - ${item.dir}/text
      params:
        - judges.textcnn
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/judges/textcnn
      plots:
        - ${item.dir}/curves/textcnn.csv: {x: step, y: loss}

  judge_fasttext:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh train_fasttext ${item.corpus}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/train_fasttext.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/metrics
        - ${item.dir}/text
      params:
        - judges.fasttext
      outs:
        - ${item.dir}/judges/fasttext.bin

  judge_gru:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh train_gru ${item.corpus}
      meta: {gpu: whole}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_gru.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/metrics
        - ${item.dir}/text
      params:
        - judges.gru
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/judges/gru
      plots:
        - ${item.dir}/curves/gru.csv: {x: step, y: loss}

  judge_ngram:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh train_ngram ${item.corpus}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/train_ngram.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/metrics
        - ${item.dir}/text
      params:
        - judges.ngram
      outs:
        - ${item.dir}/judges/ngram.arpa

  judge_vectors:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh train_vectors ${item.corpus}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/train_vectors.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/metrics
        - ${item.dir}/text
      params:
        - judges.vectors
      outs:
        - ${item.dir}/judges/vectors

  train:
    foreach: ${jobs.nar}
    do:
      cmd: sh stages/run.sh train_nar ${item.corpus} ${item.variant} ${item.seed}
      meta: {gpu: whole}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_nar.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/nar
        - ${item.dir}/text
        - ${item.dir}/guide
        - ${item.dir}/selector
      params:
        - nar
        - variants.${item.variant}
        - corpora.${item.corpus}.nar
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/models/${item.variant}-s${item.seed}
      plots:
        - ${item.dir}/curves/${item.variant}-s${item.seed}.csv: {x: step, y: loss}

  distill:
    foreach: ${jobs.distill}
    do:
      cmd: sh stages/run.sh distill ${item.corpus} ${item.seed}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/models.py
        - stages/distill.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/methods/nar
        - src/restyle/methods/edit
        - src/restyle/methods/latent
        - ${item.dir}/text
        - ${item.dir}/models/${distill.teacher}-s${item.seed}
      params:
        - distill
      outs:
        - ${item.dir}/distilled/s${item.seed}

  train_kd:
    foreach: ${jobs.nar_kd}
    do:
      cmd: sh stages/run.sh train_nar ${item.corpus} ${item.variant} ${item.seed}
      meta: {gpu: whole}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_nar.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/nar
        - ${item.dir}/text
        - ${item.dir}/guide
        - ${item.dir}/selector
        - ${item.dir}/distilled/s${item.seed}
      params:
        - nar
        - variants.${item.variant}
        - corpora.${item.corpus}.nar
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/models/${item.variant}-s${item.seed}
      plots:
        - ${item.dir}/curves/${item.variant}-s${item.seed}.csv: {x: step, y: loss}

  search:
    foreach: ${jobs.search}
    do:
      cmd: sh stages/run.sh fit_search ${item.corpus} ${item.variant} ${item.seed}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/fit_search.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/methods/edit
        - ${item.dir}/text
      params:
        - search
        - variants.${item.variant}
        - corpora.${item.corpus}.search
      outs:
        - ${item.dir}/models/${item.variant}-s${item.seed}

  lessons:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh lessons ${item.corpus} ${item.variant} ${item.seed}
      meta: {threads: 8}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/lessons.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/methods/edit
        - ${item.dir}/text
        - ${item.dir}/guide
        - ${item.dir}/models/edit-search-s${item.seed}
      params:
        - edit.lessons
        - variants.${item.variant}
        - corpora.${item.corpus}.edit
      outs:
        - ${item.dir}/lessons/${item.variant}-s${item.seed}

  train_edit:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh train_edit ${item.corpus} ${item.variant} ${item.seed}
      meta: {gpu: whole}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_edit.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/methods/edit
        - ${item.dir}/text
        - ${item.dir}/selector
        - ${item.dir}/models/edit-search-s${item.seed}
        - ${item.dir}/lessons/${item.variant}-s${item.seed}
      params:
        - edit
        - variants.${item.variant}
        - corpora.${item.corpus}.edit
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/models/${item.variant}-s${item.seed}
      plots:
        - ${item.dir}/curves/${item.variant}-s${item.seed}.csv: {x: step, y: loss}

  sweep:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh sweep ${item.corpus} ${item.variant} ${item.seed}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/sweep.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/edit
        - src/restyle/metrics
        - ${item.dir}/test
        - ${item.dir}/judges/textcnn
        - ${item.dir}/models/${item.variant}-s${item.seed}
      plots:
        - ${item.dir}/sweeps/${item.variant}-s${item.seed}.csv: {x: acc, y: self_bleu, template: scatter}

  probe:
    foreach: ${jobs.edit}
    do:
      cmd: sh stages/run.sh probe ${item.corpus} ${item.variant} ${item.seed}
      meta: {mem_mb: 2500}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/probe.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/methods/edit
        - src/restyle/metrics
        - ${item.dir}/text
        - ${item.dir}/judges
        - ${item.dir}/models/${item.variant}-s${item.seed}
      metrics:
        - ${item.dir}/probes/${item.variant}-s${item.seed}.json

  embed:
    foreach: ${jobs.retrieval}
    do:
      cmd: sh stages/run.sh embed ${item.corpus}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/embed.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/latent
        - ${item.dir}/text
      params:
        - latent.retrieval.embedding
      outs:
        - ${item.dir}/embeddings

  retrieve:
    foreach: ${jobs.retrieval}
    do:
      cmd: sh stages/run.sh retrieve ${item.corpus}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/retrieve.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/latent
        - ${item.dir}/text
        - ${item.dir}/embeddings
      params:
        - latent.retrieval.pairs
      outs:
        - ${item.dir}/pairs
      metrics:
        - ${item.dir}/retrieval.json

  autoencoder:
    foreach: ${jobs.autoencoder}
    do:
      cmd: sh stages/run.sh train_autoencoder ${item.corpus} ${item.variant} ${item.seed}
      meta: {gpu: whole}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_autoencoder.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/latent
        - ${item.dir}/text
      params:
        - latent.autoencoder
        - variants.${item.variant}
        - corpora.${item.corpus}.latent.autoencoder
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/autoencoders/${item.variant}-s${item.seed}
      plots:
        - ${item.dir}/curves/autoencoder-${item.variant}-s${item.seed}.csv: {x: step, y: loss}

  autoencoder_cl:
    foreach: ${jobs.autoencoder_cl}
    do:
      cmd: sh stages/run.sh train_autoencoder ${item.corpus} ${item.variant} ${item.seed}
      meta: {gpu: whole}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_autoencoder.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/latent
        - ${item.dir}/text
        - ${item.dir}/pairs
      params:
        - latent.autoencoder
        - variants.${item.variant}
        - corpora.${item.corpus}.latent.autoencoder
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/autoencoders/${item.variant}-s${item.seed}
      plots:
        - ${item.dir}/curves/autoencoder-${item.variant}-s${item.seed}.csv: {x: step, y: loss}

  train_latent:
    foreach: ${jobs.latent}
    do:
      # A list of deps cannot vary, so sweep_latent depends on a folder with the checksums of just these models.
      cmd: >-
        sh stages/run.sh train_latent ${item.corpus} ${item.variant} ${item.seed} ${item.owner}
        && mkdir -p ${item.dir}/latent-sums
        && cksum ${item.dir}/models/${item.variant}-s${item.seed}/* > ${item.dir}/latent-sums/${item.variant}-s${item.seed}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/train_latent.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/latent
        - ${item.dir}/text
        - ${item.dir}/selector
        - ${item.dir}/autoencoders/${item.owner}-s${item.seed}
      params:
        - latent
        - variants.${item.variant}
        - corpora.${item.corpus}.latent
        - runtime.device
        - runtime.deterministic
      outs:
        - ${item.dir}/models/${item.variant}-s${item.seed}
        - ${item.dir}/latent-sums/${item.variant}-s${item.seed}
      plots:
        - ${item.dir}/curves/${item.variant}-s${item.seed}.csv: {x: step, y: loss}
        - ${item.dir}/tuning/${item.variant}-s${item.seed}.csv: {x: acc, y: self_bleu, template: scatter}

  sweep_latent:
    foreach: ${jobs.sweep_latent}
    do:
      cmd: sh stages/run.sh sweep_latent ${item.corpus} ${item.variants}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/sweep_latent.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/methods/latent
        - src/restyle/metrics
        - ${item.dir}/test
        - ${item.dir}/judges/fasttext.bin
        - ${item.dir}/judges/textcnn
        - ${item.dir}/latent-sums
      params:
        - grid.seeds
      plots:
        - ${item.dir}/figures/self-bleu.csv: {x: acc_fasttext, y: self_bleu, template: stages/by_model.vl.json}
        - ${item.dir}/figures/human-bleu.csv: {x: acc_fasttext, y: human_bleu, template: stages/by_model.vl.json}
        - ${item.dir}/figures/robustness.csv: {x: label_change, y: suc, template: stages/by_model.vl.json}

  transfer:
    foreach: ${jobs.transfer}
    do:
      cmd: sh stages/run.sh transfer ${item.corpus} ${item.variant} ${item.seed}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/models.py
        - stages/transfer.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/methods/nar
        - src/restyle/methods/edit
        - src/restyle/methods/latent
        - ${item.dir}/text
        - ${item.dir}/test
        - ${item.dir}/models/${item.variant}-s${item.seed}
      params:
        - inference
      outs:
        - ${item.dir}/outputs/${item.variant}-s${item.seed}.txt
        - ${item.dir}/outputs/${item.variant}-s${item.seed}.json

  evaluate_baselines:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh evaluate_baselines ${item.corpus}
      meta: {mem_mb: 2500}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/evaluate_baselines.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/metrics
        - ${item.dir}/text
        - ${item.dir}/test
        - ${item.dir}/judges
      params:
        - yardsticks
      outs:
        - data/${profile}/_scores/${item.corpus}/baselines.json
        - data/${profile}/_scores/${item.corpus}/baselines.jsonl

  evaluate:
    foreach: ${jobs.evaluate}
    do:
      cmd: sh stages/run.sh evaluate ${item.corpus}
      meta: {mem_mb: 2500}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/compute.py
        - stages/evaluate.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/nn
        - src/restyle/ngram
        - src/restyle/metrics
        - ${item.dir}/test
        - ${item.dir}/judges
        - ${item.dir}/outputs
      params:
        - grid.seeds
        - grid.corpora.${item.corpus}
      outs:
        - data/${profile}/_scores/${item.corpus}/trained.json
        - data/${profile}/_scores/${item.corpus}/trained.jsonl

  tabulate:
    foreach: ${jobs.tabulate}
    do:
      cmd: sh stages/run.sh tabulate_results ${item.corpora}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/tabulate_results.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/metrics
        - src/restyle/report
        - data/${profile}/_scores
      params:
        - params.yaml:  # All of it, so that no edit escapes validation.
      outs:
        - reports/${profile}/results.csv
        - reports/${profile}/results.md
        - reports/${profile}/summary.md
      metrics:
        - reports/${profile}/metrics.json

  report_corpus:
    foreach: ${jobs.corpora}
    do:
      cmd: sh stages/run.sh report_corpus ${item.corpus}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/report_corpus.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/metrics
        - src/restyle/report
        - ${item.dir}  # All of it: which curves and sweeps exist depends on the grid.
        - data/${profile}/_scores/${item.corpus}
        - reports/ratings
        - reports/bench
      params:
        - params.yaml:
      outs:
        - reports/${profile}/corpora/${item.corpus}

  report:
    foreach: ${jobs.tabulate}
    do:
      cmd: sh stages/run.sh report_page ${item.corpora}
      deps:
        - stages/run.sh
        - stages/stage.py
        - stages/report_page.py
        - src/restyle/core
        - src/restyle/text
        - src/restyle/store
        - src/restyle/metrics
        - src/restyle/report
        - reports/${profile}/corpora
      outs:
        - reports/${profile}/report.html
