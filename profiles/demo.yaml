# Every stage on a small synthetic corpus, in minutes. Its scores say nothing about real text.
grid:
  corpora:
    demo: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, edit-search, edit]
  seeds: [1]
variants:
  ar: {reconstruction_steps: 300, train: {steps: 600}, selection: {accuracy: 90}}
nar:
  vocabulary: {size: null, min_count: 1}
  network: {width: 64, hidden: 64, tie_output: true}
  noise: {blank: 0.05, swap: 0.1, shuffle_window: 1}
  decoding: {length_cost: 0.0}
  reconstruction_steps: 300
  train: {steps: 600, batch_size: 32, learning_rate: 0.004, warmup_steps: 50, decay: linear, beta2: 0.98, evaluate_every: 100}
  selection: {accuracy: 90, sentences: 200}
edit:
  lessons: {sentences: 1500}
  network: {embedding_size: 32, width: 64, hidden: 64}
  train: {steps: 500, evaluate_every: 250}
guide: &classifier
  embedding_size: 32
  filters: 24
  train: {steps: 400, evaluate_every: 100}
selector: *classifier
judges:
  textcnn: *classifier
  fasttext: {buckets: 10000}
  gru:
    vocabulary: {size: null}
    embedding_size: 32
    hidden: 64
    train: {steps: 300, learning_rate: 0.004, evaluate_every: 100}
  vectors: {dimension: 32}
