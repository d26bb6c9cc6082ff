# Real results on a laptop, from less text and far fewer steps than the papers used.
grid:
  corpora:
    yelp-small: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, nar-b0, latent, latent-c, latent-s, latent-c-s, edit-search, edit, pretrained, pretrained-supervised]
    amazon-small: [latent, latent-c, latent-s, latent-c-s, edit-search, edit, pretrained, pretrained-supervised]
    paradetox: [ar, nar, nar-kd, edit-search, edit, pretrained, pretrained-supervised]
  seeds: [1]
  needs_gpu: false
  agreement: true
variants:
  ar: {reconstruction_steps: 1300, train: {steps: 2400}, selection: {accuracy: 93}}
  nar-id: {style_weight: 0.7}
  nar-cl-id: {style_weight: 0.7}
  pretrained: {method: seq2seq, teacher: edit}
  pretrained-supervised: {method: seq2seq, from_default: true, pairs: {people: [cebab, kaushik]}, corpora: {paradetox: {pairs: {people: [corpus]}}}}
  # As in params.yaml, for a file from a release that lacks them.
  nar-b0: {method: redecode, weights: nar, length_radius: 0}
nar:
  vocabulary: {size: 3000, min_count: 2}
  network: {width: 128, hidden: 128, tie_output: true}
  noise: {blank: 0.05, swap: 0.1, marked: 0.0, focus: 0.0, drop: 0.0, insert: 0.0, shuffle_window: 1}
  decoding: {length_cost: 0.05}
  reconstruction_steps: 1200
  train: {steps: 2000, batch_size: 40, learning_rate: 0.0025, warmup_steps: 200, decay: linear, beta2: 0.98, evaluate_every: 200}
  selection: {accuracy: 89, sentences: 1000}
redecode: {weights: nar}
edit:
  lessons: {sentences: 40000}
  network: {embedding_size: 64, width: 128, hidden: 128}
  train: {steps: 6000, evaluate_every: 6000}
seq2seq:
  base: {model: google/flan-t5-large, revision: 0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a}
  lowercase: auto
  critic:
    base: {model: distilbert/distilroberta-base, revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b, frozen: 0.5}
    train: {steps: 600, learning_rate: 0.00015, batch_size: 16, warmup_steps: 45, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 600}
  pairs: {sentences: 5000, style: 0.8, fluency: 0.5, overlap: 0.4, refilled: 6000}
  epochs: 2.0
  train: {steps: 600, batch_size: 16, learning_rate: 0.001, warmup_steps: 20, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 200}
latent:
  retrieval: {embedding: {sentences: 12000}, pairs: {threshold: 0.6}}
  autoencoder:
    vocabulary: {size: 2000, min_count: 2}
    network: {width: 128, hidden: 256, encoder_layers: 2, decoder_layers: 2, encoder_dropout: 0.02, decoder_dropout: 0.0, latent_size: 256, centre: true, position_gates: 32, tie_output: true}
    label_smoothing: 0.0
    noise: 0.7
    contrast: {batch_size: 24}
    dev_sentences: 1000
    train: {steps: 4000, batch_size: 48, learning_rate: 0.003, warmup_steps: 200, decay: linear, evaluate_every: 1000}
  classifier:
    sentences: 30000
    noise: 0.8
    mlp: {train: {steps: 2000, evaluate_every: 500}}
    siamese: {extractor: [256, 256, 128], dropout: 0.3, train: {steps: 1500, evaluate_every: 500}}
  editing: {optimizer: steady, stop: output, confidence: 0.9, other_confidences: [0.87, 0.93, 0.96], rates: [0.1], steps: [9, 12, 15, 18, 21, 24, 32]}
  selection: {accuracy: 90, sentences: 1000}
  robustness: {rate: 0.05, steps: [2, 4, 6, 8, 10, 13, 16, 20, 26]}
guide: &classifier
  embedding_size: 128
  filters: 100
  train: {steps: 4000, evaluate_every: 500}
selector: *classifier
judges:
  textcnn:
    <<: *classifier
    train: {steps: 8500, evaluate_every: 500}
  fasttext: {buckets: 1000000}
  gru:
    vocabulary: {size: 5000}
    embedding_size: 128
    hidden: 512
    train: {steps: 1200, learning_rate: 0.004, evaluate_every: 400}
  vectors: {dimension: 100}
