# Written by `restyle publish`. docs/published.md explains the stages.
stages:
  fingerprint:
    cmd: sh ../../stages/run.sh published:fingerprint
    outs:
    - _fingerprints: {cache: false, persist: true}
    always_changed: true
  score:
    foreach:
      amazon-long-latent-c-s-s1: {corpus: amazon-long, model: latent-c-s-s1}
      amazon-long-latent-s1: {corpus: amazon-long, model: latent-s1}
      amazon-long-latent-c-s1: {corpus: amazon-long, model: latent-c-s1}
      amazon-long-latent-s-s1: {corpus: amazon-long, model: latent-s-s1}
      amazon-long-edit-s1: {corpus: amazon-long, model: edit-s1}
      paradetox-long-ar-s1: {corpus: paradetox-long, model: ar-s1}
      paradetox-long-nar-s1: {corpus: paradetox-long, model: nar-s1}
      paradetox-long-nar-kd-cl-s1: {corpus: paradetox-long, model: nar-kd-cl-s1}
      paradetox-long-edit-s1: {corpus: paradetox-long, model: edit-s1}
      paradetox-long-nar-rescored-s1: {corpus: paradetox-long, model: nar-rescored-s1}
      paradetox-long-nar-kd-cl-rescored-s1: {corpus: paradetox-long, model: nar-kd-cl-rescored-s1}
      yelp-long-ar-s1: {corpus: yelp-long, model: ar-s1}
      yelp-long-ar-s2: {corpus: yelp-long, model: ar-s2}
      yelp-long-ar-s3: {corpus: yelp-long, model: ar-s3}
      yelp-long-nar-s1: {corpus: yelp-long, model: nar-s1}
      yelp-long-nar-s2: {corpus: yelp-long, model: nar-s2}
      yelp-long-nar-s3: {corpus: yelp-long, model: nar-s3}
      yelp-long-nar-kd-s1: {corpus: yelp-long, model: nar-kd-s1}
      yelp-long-nar-kd-s2: {corpus: yelp-long, model: nar-kd-s2}
      yelp-long-nar-kd-s3: {corpus: yelp-long, model: nar-kd-s3}
      yelp-long-nar-cl-s1: {corpus: yelp-long, model: nar-cl-s1}
      yelp-long-nar-cl-s2: {corpus: yelp-long, model: nar-cl-s2}
      yelp-long-nar-cl-s3: {corpus: yelp-long, model: nar-cl-s3}
      yelp-long-nar-id-s1: {corpus: yelp-long, model: nar-id-s1}
      yelp-long-nar-id-s2: {corpus: yelp-long, model: nar-id-s2}
      yelp-long-nar-id-s3: {corpus: yelp-long, model: nar-id-s3}
      yelp-long-nar-kd-cl-s1: {corpus: yelp-long, model: nar-kd-cl-s1}
      yelp-long-nar-kd-cl-s2: {corpus: yelp-long, model: nar-kd-cl-s2}
      yelp-long-nar-kd-cl-s3: {corpus: yelp-long, model: nar-kd-cl-s3}
      yelp-long-nar-kd-id-s1: {corpus: yelp-long, model: nar-kd-id-s1}
      yelp-long-nar-kd-id-s2: {corpus: yelp-long, model: nar-kd-id-s2}
      yelp-long-nar-kd-id-s3: {corpus: yelp-long, model: nar-kd-id-s3}
      yelp-long-nar-cl-id-s1: {corpus: yelp-long, model: nar-cl-id-s1}
      yelp-long-nar-cl-id-s2: {corpus: yelp-long, model: nar-cl-id-s2}
      yelp-long-nar-cl-id-s3: {corpus: yelp-long, model: nar-cl-id-s3}
      yelp-long-nar-kd-cl-id-s1: {corpus: yelp-long, model: nar-kd-cl-id-s1}
      yelp-long-nar-kd-cl-id-s2: {corpus: yelp-long, model: nar-kd-cl-id-s2}
      yelp-long-nar-kd-cl-id-s3: {corpus: yelp-long, model: nar-kd-cl-id-s3}
      yelp-long-nar-rescored-s1: {corpus: yelp-long, model: nar-rescored-s1}
      yelp-long-nar-rescored-s2: {corpus: yelp-long, model: nar-rescored-s2}
      yelp-long-nar-rescored-s3: {corpus: yelp-long, model: nar-rescored-s3}
      yelp-long-nar-kd-cl-rescored-s1: {corpus: yelp-long, model: nar-kd-cl-rescored-s1}
      yelp-long-nar-kd-cl-rescored-s2: {corpus: yelp-long, model: nar-kd-cl-rescored-s2}
      yelp-long-nar-kd-cl-rescored-s3: {corpus: yelp-long, model: nar-kd-cl-rescored-s3}
      yelp-long-ar-plain-s1: {corpus: yelp-long, model: ar-plain-s1}
      yelp-long-ar-36k-steps-s1: {corpus: yelp-long, model: ar-36k-steps-s1}
      yelp-long-latent-s1: {corpus: yelp-long, model: latent-s1}
      yelp-long-latent-s2: {corpus: yelp-long, model: latent-s2}
      yelp-long-latent-s3: {corpus: yelp-long, model: latent-s3}
      yelp-long-latent-c-s1: {corpus: yelp-long, model: latent-c-s1}
      yelp-long-latent-c-s2: {corpus: yelp-long, model: latent-c-s2}
      yelp-long-latent-c-s3: {corpus: yelp-long, model: latent-c-s3}
      yelp-long-latent-s-s1: {corpus: yelp-long, model: latent-s-s1}
      yelp-long-latent-s-s2: {corpus: yelp-long, model: latent-s-s2}
      yelp-long-latent-s-s3: {corpus: yelp-long, model: latent-s-s3}
      yelp-long-latent-c-s-s1: {corpus: yelp-long, model: latent-c-s-s1}
      yelp-long-latent-c-s-s2: {corpus: yelp-long, model: latent-c-s-s2}
      yelp-long-latent-c-s-s3: {corpus: yelp-long, model: latent-c-s-s3}
      yelp-long-latent-c-s-stop-s1: {corpus: yelp-long, model: latent-c-s-stop-s1}
      yelp-long-latent-c-s-stop-s2: {corpus: yelp-long, model: latent-c-s-stop-s2}
      yelp-long-latent-c-s-stop-s3: {corpus: yelp-long, model: latent-c-s-stop-s3}
      yelp-long-edit-s1: {corpus: yelp-long, model: edit-s1}
      yelp-long-edit-s2: {corpus: yelp-long, model: edit-s2}
      yelp-long-edit-s3: {corpus: yelp-long, model: edit-s3}
      yelp-long-default-supervised-s1: {corpus: yelp-long, model: default-supervised-s1}
      yelp-long-latent-c-s-48k-steps-s1: {corpus: yelp-long, model: latent-c-s-48k-steps-s1}
      yelp-long-pretrained-supervised-s1: {corpus: yelp-long, model: pretrained-supervised-s1}
      yelp-long-pretrained-s1: {corpus: yelp-long, model: pretrained-s1}
      yelp-quarter-ar-s1: {corpus: yelp-quarter, model: ar-s1}
      yelp-quarter-latent-c-s-s1: {corpus: yelp-quarter, model: latent-c-s-s1}
      yelp-quick-nar-s1: {corpus: yelp-quick, model: nar-s1}
      yelp-quick-latent-s1: {corpus: yelp-quick, model: latent-s1}
      yelp-quick-edit-s1: {corpus: yelp-quick, model: edit-s1}
    do:
      cmd: sh ../../stages/run.sh published:score ${item}
      deps: ['${item.corpus}/outputs/${item.model}.txt', _fingerprints/score.json]
      params: ['${item.corpus}/corpus.json': [data, pretrained]]
      outs:
      - ${item.corpus}/scores/${item.model}.json.gz: {cache: false, persist: true}
  score_baselines:
    foreach:
      amazon-long: {corpus: amazon-long}
      paradetox-long: {corpus: paradetox-long}
      yelp-long: {corpus: yelp-long}
      yelp-quarter: {corpus: yelp-quarter}
      yelp-quick: {corpus: yelp-quick}
    do:
      cmd: sh ../../stages/run.sh published:score_baselines ${item}
      deps: [_fingerprints/score_baselines.json]
      params: ['${item.corpus}/corpus.json': [data, pretrained, yardsticks, text]]
      outs:
      - ${item.corpus}/scores/baselines.json.gz: {cache: false, persist: true}
  judge:
    foreach:
      amazon-long: {corpus: amazon-long}
      paradetox-long: {corpus: paradetox-long}
      yelp-long: {corpus: yelp-long}
      yelp-quarter: {corpus: yelp-quarter}
      yelp-quick: {corpus: yelp-quick}
    do:
      cmd: sh ../../stages/run.sh published:judge ${item}
      deps: ['${item.corpus}/outputs', _fingerprints/judge.json]
      params: ['${item.corpus}/corpus.json': [data, pretrained, yardsticks, text, judges]]
      outs:
      - ${item.corpus}/scores/judged.json.gz: {cache: false, persist: true}
  tables:
    cmd: sh ../../stages/run.sh published:tables
    deps: [amazon-long/scores, paradetox-long/scores, yelp-long/scores, yelp-quarter/scores, yelp-quick/scores]
    outs:
    - amazon-long/data: {cache: false, persist: true}
    - amazon-long/tables: {cache: false, persist: true}
    - amazon-long/figures: {cache: false, persist: true}
    - paradetox-long/data: {cache: false, persist: true}
    - paradetox-long/tables: {cache: false, persist: true}
    - paradetox-long/figures: {cache: false, persist: true}
    - yelp-long/data: {cache: false, persist: true}
    - yelp-long/tables: {cache: false, persist: true}
    - yelp-long/figures: {cache: false, persist: true}
    - yelp-quarter/data: {cache: false, persist: true}
    - yelp-quarter/tables: {cache: false, persist: true}
    - yelp-quarter/figures: {cache: false, persist: true}
    - yelp-quick/data: {cache: false, persist: true}
    - yelp-quick/tables: {cache: false, persist: true}
    - yelp-quick/figures: {cache: false, persist: true}
    - results.csv: {cache: false, persist: true}
    always_changed: true
