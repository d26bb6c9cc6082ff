# The published grid, at about half an hour of one core for each model. docs/nar.md and docs/latent.md give the reasons.
extends: cpu
grid:
  corpora:
    yelp-long: [ar, nar, nar-kd, nar-cl, nar-id, nar-kd-cl, nar-kd-id, nar-cl-id, nar-kd-cl-id, nar-rescored, nar-kd-cl-rescored, ar-plain, ar-36k-steps, latent, latent-c, latent-s, latent-c-s, latent-c-s-stop, latent-c-s-48k-steps, edit, pretrained, pretrained-supervised, default-supervised]
    yelp-quarter: [ar, latent-c-s]
    amazon-long: [latent, latent-c, latent-s, latent-c-s, edit]
    paradetox-long: [ar, nar, nar-kd-cl, nar-rescored, nar-kd-cl-rescored, edit]
  seeds: [1, 2, 3]
  agreement: false
variants:
  ar: {reconstruction_steps: 3000, train: {steps: 12000}, selection: {accuracy: 94}}
  nar-id: {style_weight: 0.1}
  nar-cl-id: {style_weight: 0.1}
  # As in params.yaml, for a file from a release that lacks them.
  nar-rescored: {method: redecode, weights: nar, rescorer: ar}
  nar-kd-cl-rescored: {method: redecode, weights: nar-kd-cl, rescorer: ar}
  default-supervised: {method: seq2seq, from_default: true, pairs: {refilled: 0}}
  ar-plain: {method: nar, autoregressive: true, noise: {blank: 0.1, swap: 0.0, marked: 0.0, focus: 0.0, drop: 0.0, insert: 0.0, shuffle_window: 3}}
  ar-36k-steps: {method: nar, autoregressive: true, selection: {accuracy: 94}, train: {steps: 36000, evaluate_every: 1000}}
  latent-c-s-stop:
    method: latent
    autoencoder: {contrastive: true}
    classifier: {kind: siamese}
    editing: {stop: output, confidence: 0.99, other_confidences: [0.97, 0.997], rates: [0.15], steps: [4, 6, 8, 12, 20, 36]}
  latent-c-s-48k-steps:
    method: latent
    autoencoder: {contrastive: true, train: {steps: 48000, evaluate_every: 2000}}
    classifier: {kind: siamese}
# Likewise as in params.yaml.
corpora:
  yelp-long:
    data: {source: yelp-small}
    outside: &outside
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    edit: {tags: 500, network: {width: 64, hidden: 64, heads: 2, layers: 1}}
  yelp-quarter:
    data: {source: yelp-small, train_step: 4, released: [Ma and Li]}
    outside: *outside
  amazon-long:
    data: {source: amazon-small}
    outside: *outside
    search:
      evidence: {negatable: 0.3, required: -3.0, strong: 0.6, weakest: 0.3, likeness: 0.3, safe_margin: 3.0}
      weights: {style: 35.0, leftover: 15.0, similarity: 16.0}
    edit: {lessons: {agreement: 0.0}, selection: {accuracy: 80}}
    latent: {selection: {accuracy: 80}}
  paradetox-long:
    data: {source: paradetox, held_out: 1000, seed: 0}
    outside:
      model: unitary/toxic-bert
      revision: 4d6c22e74ba2fdd26bc4f7238f50766b045a0d94
      labels: {toxic: toxic, neutral: null}
    nar: {noise: {drop: 0.0, insert: 0.0}}
    search:
      evidence: {required: -1.0, strong: 0.7, weakest: 0.5, safe_margin: 2.5}
      weights: {language: 0.5, style: 2.0, leftover: 3.0, similarity: 0.0, reversal: 0.0, edit_cost: 0.0, removal_cost: 1.0, neutral_cost: 4.5, insertion_cost: 8.0, shortening_cost: 0.0}
    edit:
      lessons: {agreement: 0.0}
      choice: {leniency: 0.002, sure: 0.1, versatility: 0.0, fit: 0.0, deletion: 0.3, give_up: 99.0, caution: 0.0}
      vocabulary: {min_count: 2}
      unknown_limit: 1.0
      train: {steps: 1200, evaluate_every: 600}
    seq2seq: {lowercase: true}
nar:
  noise: {blank: 0.0, swap: 0.02, marked: 0.8, focus: 3.0, drop: 0.1, insert: 0.03}
  decoding: {length_cost: 0.0}
  reconstruction_steps: 3000
  train: {steps: 12000, evaluate_every: 500}
  selection: {accuracy: 92, sentences: 2000}
seq2seq:
  train: {steps: 360, evaluate_every: 180}
latent:
  retrieval: {embedding: {sentences: 30000}}
  autoencoder:
    network: {encoder_dropout: 0.1, decoder_dropout: 0.1, position_gates: 0}
    noise: 0.0
    train: {steps: 16000, evaluate_every: 1000}
  classifier: {noise: 0.0}
  editing: {optimizer: adam, stop: never, rates: [0.1, 0.15, 0.2, 0.25, 0.3, 0.4], steps: [2, 4, 6, 8, 11, 14, 18, 24, 32, 48]}
  robustness: {steps: [1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 26, 40, 60]}
