# The papers' training text, sizes and steps. It needs a GPU.
grid:
  corpora:
    yelp: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, latent, latent-c, latent-s, latent-c-s, edit-search, edit, pretrained]
    amazon: [latent, latent-c, latent-s, latent-c-s, edit-search, edit, pretrained]
    gyafc: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, edit-search, edit, pretrained]
  seeds: [1, 2, 3]
  needs_gpu: true
  agreement: true
variants:
  ar: {reconstruction_steps: 0, train: {steps: 100000}, selection: {accuracy: 90}}
  nar-id: {style_weight: 0.1}
  nar-cl-id: {style_weight: 0.1}
  pretrained: {method: seq2seq, teacher: edit}
nar:
  vocabulary: {size: null, min_count: 1}
  network: {width: 128, hidden: 128, tie_output: false}
  noise: {blank: 0.1, swap: 0.0, marked: 0.0, focus: 0.0, drop: 0.0, insert: 0.0, shuffle_window: 3}
  decoding: {length_cost: 0.0}
  reconstruction_steps: 0
  train: {steps: 100000, batch_size: 64, learning_rate: 0.001, warmup_steps: 4000, decay: none, beta2: 0.999, evaluate_every: 1000}
  selection: {accuracy: 90, sentences: 4000}
edit:
  lessons: {sentences: 200000}
  network: {embedding_size: 64, width: 128, hidden: 128}
  train: {steps: 40000, evaluate_every: 5000}
seq2seq:
  base: {model: google/flan-t5-large, revision: 0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a}
  lowercase: auto
  critic:
    base: {model: distilbert/distilroberta-base, revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b, frozen: 0.0}
    train: {steps: 10000, learning_rate: 0.00003, batch_size: 32, warmup_steps: 500, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 1000}
  pairs: {sentences: 200000, style: 0.8, fluency: 0.5, overlap: 0.4, refilled: 100000}
  epochs: 2.0
  train: {steps: 10000, batch_size: 32, learning_rate: 0.0005, warmup_steps: 200, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 1000}
latent:
  retrieval: {embedding: {sentences: null}, pairs: {threshold: 0.7}}
  autoencoder:
    vocabulary: {size: null, min_count: 5}
    network: {width: 256, hidden: 1024, encoder_layers: 2, decoder_layers: 2, encoder_dropout: 0.1, decoder_dropout: 0.1, latent_size: 256, centre: false, position_gates: 0, tie_output: false}
    label_smoothing: 0.1
    noise: 0.0
    contrast: {batch_size: 128}
    dev_sentences: 4000
    train: {steps: 200000, batch_size: 128, learning_rate: 0.0014, warmup_steps: 2000, decay: noam, evaluate_every: 2000}
  classifier:
    sentences: null
    noise: 0.0
    mlp: {train: {steps: 20000, evaluate_every: 1000}}
    siamese: {extractor: [512, 512, 256], dropout: 0.2, train: {steps: 20000, evaluate_every: 1000}}
  editing: {optimizer: adam, stop: latent, confidence: 0.999, other_confidences: [0.99, 0.9999], rates: [0.05, 0.1, 0.2, 0.4], steps: [2, 4, 6, 9, 12, 18]}
  selection: {accuracy: 92, sentences: 4000}
  robustness: {rate: 0.01, steps: [1, 2, 3, 4, 6, 8, 12, 18]}
guide: &classifier
  embedding_size: 128
  filters: 100
  train: {steps: 20000, evaluate_every: 1000}
selector: *classifier
judges:
  textcnn: *classifier
  fasttext: {buckets: 2000000}
  gru:
    vocabulary: {size: null}
    embedding_size: 512
    hidden: 512
    train: {steps: 50000, learning_rate: 0.001, evaluate_every: 2000}
  vectors: {dimension: 100}
