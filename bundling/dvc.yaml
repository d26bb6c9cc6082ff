# The stages that build the weights which ship in the package. Run `dvc repro` in this folder.
# They are a DVC project of their own, so that no run of the grid rebuilds them. Its lock says what made each file.
stages:
  fingerprint:
    cmd: sh ../stages/run.sh bundling:fingerprint
    always_changed: true
    outs: [fingerprints: {cache: false, persist: true}]

  # It takes most of an hour, and a new judge changes every published score. So it runs only after `dvc unfreeze`.
  judge:
    frozen: true
    cmd: >-
      sh ../stages/run.sh judge.training:train --fingerprint bundling/fingerprints/judge.json
      --out src/restyle/metrics/quality/judge.safetensors --curve bundling/judge/curve.csv
    deps: [judge/graded.jsonl, fingerprints/judge.json]
    outs:
    - ../src/restyle/metrics/quality/judge.safetensors: {cache: false, persist: true}
    - judge/curve.csv: {cache: false}

  weigh:
    cmd: sh ../stages/run.sh judge.weighing:weigh --out src/restyle/metrics/quality/weighings.json
    deps: [judge/graded.jsonl, ../src/restyle/metrics/quality/judge.safetensors, fingerprints/weigh.json]
    outs: [../src/restyle/metrics/quality/weighings.json: {cache: false, persist: true}]

  score_judge:
    cmd: sh ../stages/run.sh judge.card:score
    deps:
    - judge/test.jsonl
    - ../src/restyle/metrics/quality/judge.safetensors
    - ../src/restyle/metrics/quality/weighings.json
    - fingerprints/score_judge.json
    outs:
    - ../reports/published/bundled-judge-systems.csv: {cache: false, persist: true}
    - ../reports/published/bundled-judge-styles.csv: {cache: false, persist: true}

  fast:
    cmd: sh ../stages/run.sh bundling:fast --model src/restyle/bundled/yelp
    deps: [fingerprints/fast.json]
    outs: [../src/restyle/bundled/yelp: {cache: false, persist: true}]

  score_fast:
    cmd: sh ../stages/run.sh bundling:score_fast --model src/restyle/bundled/yelp
    deps:
    - ../src/restyle/bundled/yelp
    - ../src/restyle/metrics/quality/judge.safetensors
    - ../src/restyle/metrics/quality/weighings.json
    - fingerprints/score_fast.json
    outs:
    - ../reports/published/bundled-fast.csv: {cache: false, persist: true}
    - ../reports/published/bundled-fast-typed.csv: {cache: false, persist: true}

  # These five take hours, and a new adapter must be graded again. So they run only after `dvc unfreeze`.
  draft:
    frozen: true
    cmd: >-
      sh ../stages/run.sh default.training:draft --fingerprint bundling/fingerprints/draft.json
      --out data/default/draft.safetensors --curve bundling/default/curves/draft.csv
    deps: [pairs, default/written, fingerprints/draft.json]
    outs: [../data/default/draft.safetensors: {cache: false}, default/curves/draft.csv: {cache: false}]

  rewrite_drafts:
    frozen: true
    cmd: >-
      sh ../stages/run.sh default.drafting:rewrite_drafts
      --start data/default/draft.safetensors --out data/default/to-grade/draft.jsonl
    deps: [../data/default/draft.safetensors, fingerprints/rewrite_drafts.json]
    outs: [../data/default/to-grade/draft.jsonl: {cache: false}]

  finish:
    frozen: true
    cmd: >-
      sh ../stages/run.sh default.training:finish --fingerprint bundling/fingerprints/finish.json
      --start data/default/draft.safetensors
      --out data/default/finish.safetensors --curve bundling/default/curves/finish.csv
    deps: [pairs, default/written, default/graded/draft.jsonl, ../data/default/draft.safetensors, fingerprints/finish.json]
    outs: [../data/default/finish.safetensors: {cache: false}, default/curves/finish.csv: {cache: false}]

  rewrite_again:
    frozen: true
    cmd: >-
      sh ../stages/run.sh default.drafting:rewrite_again
      --start data/default/finish.safetensors --out data/default/to-grade/finish.jsonl
    deps: [../data/default/finish.safetensors, default/written, fingerprints/rewrite_again.json]
    outs: [../data/default/to-grade/finish.jsonl: {cache: false}]

  refine:
    frozen: true
    cmd: >-
      sh ../stages/run.sh default.training:refine --fingerprint bundling/fingerprints/refine.json
      --start data/default/finish.safetensors
      --out src/restyle/bundled/default/adapter.safetensors --curve bundling/default/curves/refine.csv
    deps: [pairs, default/written, default/graded/finish.jsonl, ../data/default/finish.safetensors, fingerprints/refine.json]
    outs:
    - ../src/restyle/bundled/default/adapter.safetensors: {cache: false, persist: true}
    - default/curves/refine.csv: {cache: false}

  offer_dev:
    cmd: >-
      sh ../stages/run.sh default.measuring:offer_dev
      --model src/restyle/bundled/default --out bundling/default/outputs/dev.jsonl
    deps: [../src/restyle/bundled/default/adapter.safetensors, default/sources.tsv, fingerprints/offer_dev.json]
    outs: [default/outputs/dev.jsonl: {cache: false}]

  describe:
    cmd: >-
      sh ../stages/run.sh default.calibration:describe
      --offers bundling/default/outputs/dev.jsonl --out src/restyle/bundled/default/model.json
    deps: [default/outputs/dev.jsonl, default/graded/dev.jsonl, fingerprints/describe.json]
    outs: [../src/restyle/bundled/default/model.json: {cache: false, persist: true}]

  rewrite_test:
    cmd: >-
      sh ../stages/run.sh default.measuring:rewrite_test
      --model src/restyle/bundled/default --out bundling/default/outputs/test.jsonl
    deps:
    - ../src/restyle/bundled/default/adapter.safetensors
    - ../src/restyle/bundled/default/model.json
    - default/sources.tsv
    - fingerprints/rewrite_test.json
    outs: [default/outputs/test.jsonl: {cache: false}]

  score_default:
    cmd: >-
      sh ../stages/run.sh default.card:score
      --model src/restyle/bundled/default --outputs bundling/default/outputs/test.jsonl
    deps:
    - ../src/restyle/bundled/default/model.json
    - default/outputs/test.jsonl
    - default/graded/test.jsonl
    - fingerprints/score_default.json
    outs:
    - ../reports/published/bundled-default.csv: {cache: false, persist: true}
    - ../reports/published/bundled-thresholds.csv: {cache: false, persist: true}
