# The stages that build the weights which ship in the package. Run `dvc repro` in this folder.
# They are a DVC project of their own, so that no run of the grid rebuilds them. Its lock says what made each file.
stages:
  fingerprint:
    cmd: sh ../stages/run.sh bundling:fingerprint
    always_changed: true
    outs: [fingerprints: {cache: false, persist: true}]

  heads:
    cmd: sh ../stages/run.sh bundling:heads --out src/restyle/metrics/quality/heads.npz
    deps: [fingerprints/heads.json]
    outs: [../src/restyle/metrics/quality/heads.npz: {cache: false, persist: true}]

  fast:
    cmd: sh ../stages/run.sh bundling:fast --model src/restyle/bundled/yelp
    deps: [fingerprints/fast.json]
    outs: [../src/restyle/bundled/yelp: {cache: false, persist: true}]

  score_fast:
    cmd: sh ../stages/run.sh bundling:score_fast --model src/restyle/bundled/yelp
    deps: [../src/restyle/bundled/yelp, ../src/restyle/metrics/quality/heads.npz, fingerprints/score_fast.json]
    outs:
    - ../reports/published/bundled-fast.csv: {cache: false, persist: true}
    - ../reports/published/bundled-fast-typed.csv: {cache: false, persist: true}

  draft:
    cmd: >-
      sh ../stages/run.sh default.training:draft --fingerprint bundling/fingerprints/draft.json
      --out data/default/draft.safetensors --curve bundling/default/curves/draft.csv
    deps: [pairs, default/written, fingerprints/draft.json]
    outs: [../data/default/draft.safetensors: {cache: false}, default/curves/draft.csv: {cache: false}]
