# Every stage on a small synthetic corpus, in minutes. Its scores say nothing about real text.
grid:
  corpora:
    demo: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, latent, latent-c, latent-s, latent-c-s, edit-search, edit, pretrained]
  seeds: [1]
  needs_gpu: false
  agreement: true
variants:
  ar: {reconstruction_steps: 300, train: {steps: 600}, selection: {accuracy: 90}}
  nar-id: {style_weight: 0.7}
  nar-cl-id: {style_weight: 0.7}
  pretrained: {method: seq2seq, teacher: edit}
nar:
  vocabulary: {size: null, min_count: 1}
  network: {width: 64, hidden: 64, tie_output: true}
  noise: {blank: 0.05, swap: 0.1, marked: 0.0, focus: 0.0, drop: 0.0, insert: 0.0, shuffle_window: 1}
  decoding: {length_cost: 0.0}
  reconstruction_steps: 300
  train: {steps: 600, batch_size: 32, learning_rate: 0.004, warmup_steps: 50, decay: linear, beta2: 0.98, evaluate_every: 100}
  selection: {accuracy: 90, sentences: 200}
edit:
  lessons: {sentences: 1500}
  network: {embedding_size: 32, width: 64, hidden: 64}
  train: {steps: 500, evaluate_every: 250}
seq2seq:
  base: {model: google/flan-t5-small, revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab}
  lowercase: auto
  critic:
    base: {model: null, revision: null, frozen: 0.0}
    train: {steps: 300, learning_rate: 0.003, batch_size: 32, warmup_steps: 30, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 150}
  pairs: {sentences: 2000, style: 0.8, fluency: 0.5, overlap: 0.4, refilled: 0}
  epochs: 3.0
  train: {steps: 60, batch_size: 16, learning_rate: 0.003, warmup_steps: 10, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 60}
latent:
  retrieval: {embedding: {sentences: 200}, pairs: {threshold: 0.6}}
  autoencoder:
    vocabulary: {size: null, min_count: 1}
    network: {width: 48, hidden: 96, encoder_layers: 1, decoder_layers: 1, encoder_dropout: 0.02, decoder_dropout: 0.0, latent_size: 64, centre: true, position_gates: 16, tie_output: true}
    label_smoothing: 0.0
    noise: 0.0
    contrast: {batch_size: 8}
    dev_sentences: 100
    train: {steps: 700, batch_size: 32, learning_rate: 0.01, warmup_steps: 50, decay: linear, evaluate_every: 350}
  classifier:
    sentences: 1000
    noise: 0.3
    mlp: {train: {steps: 300, evaluate_every: 150}}
    siamese: {extractor: [64, 64], dropout: 0.2, train: {steps: 150, evaluate_every: 75}}
  editing: {optimizer: steady, stop: output, confidence: 0.9, other_confidences: [], rates: [0.1, 0.3], steps: [3, 6, 18]}
  selection: {accuracy: 90, sentences: 100}
  robustness: {rate: 0.03, steps: [1, 3, 9]}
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
