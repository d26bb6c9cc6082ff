# The active parameters. docs/pipeline.md explains them, and `restyle profile NAME` writes a profile's values here.
profile: long

# What to build. Run `restyle sync` after a change, or have it make one: `restyle sync --help`.
grid:
  corpora:
    yelp-long: [default-supervised, pretrained-supervised, pretrained]
  seeds: [1]
  needs_gpu: false  # true stops where `runtime.device: auto` would fall back to the CPU
  agreement: false # whether to check the columns against people's ratings, where the grid has a corpus for that

runtime:
  device: auto  # auto, cpu or cuda
  deterministic: false  # true makes CUDA runs repeat exactly, and slower
  checkpoint_seconds: 60
  cuda_graphs: false  # true replays training steps as CUDA graphs; see docs/performance.md

# A variant is its method's section with a few switches. One that learns from pairs can name its `teacher`.
variants:
  ar: {method: nar, autoregressive: true, reconstruction_steps: 3000, train: {steps: 12000}, selection: {accuracy: 94}, corpora: {paradetox: {reconstruction_steps: 1000, train: {steps: 2000}}}}
  nar: {method: nar}
  nar-kd: {method: nar, distillation: true}
  nar-cl: {method: nar, contrastive: true}
  nar-id: {method: nar, iterative: true, style_weight: 0.1}
  nar-kd-cl: {method: nar, distillation: true, contrastive: true}
  nar-kd-id: {method: nar, distillation: true, iterative: true}
  nar-cl-id: {method: nar, contrastive: true, iterative: true, style_weight: 0.1}
  nar-kd-cl-id: {method: nar, distillation: true, contrastive: true, iterative: true}
  # The same weights, decoded with only the source's length.
  nar-b0: {method: redecode, weights: nar, length_radius: 0}
  # Two with the length chosen by `ar`, and `ar` with the noise of Ma and Li's code.
  nar-rescored: {method: redecode, weights: nar, rescorer: ar}
  nar-kd-cl-rescored: {method: redecode, weights: nar-kd-cl, rescorer: ar}
  ar-plain: {method: nar, autoregressive: true, noise: {blank: 0.1, swap: 0.0, marked: 0.0, focus: 0.0, drop: 0.0, insert: 0.0, shuffle_window: 3}}
  # A point of the learning curve.
  ar-36k-steps: {method: nar, autoregressive: true, selection: {accuracy: 94}, train: {steps: 36000, evaluate_every: 1000}}
  edit-search: {method: search}
  edit: {method: edit}
  pretrained: {method: seq2seq, teacher: edit}
  pretrained-supervised:
    method: seq2seq
    from_default: true
    pairs: {people: [cebab, kaushik], refilled: 0}
    corpora:
      amazon-small: {critic: {from_people: true, train: {steps: 300}}}
      paradetox: {pairs: {people: [corpus]}, critic: {train: {steps: 1}}}  # Its own pairs are not filtered.
  default-supervised: {method: seq2seq, from_default: true, pairs: {refilled: 0}}
  compact: {method: seq2seq, teacher: edit, base: {model: google/flan-t5-base, revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2}}
  llm: {method: llm}
  latent: {method: latent}
  latent-c: {method: latent, autoencoder: {contrastive: true}}
  latent-s: {method: latent, classifier: {kind: siamese}}
  latent-c-s: {method: latent, autoencoder: {contrastive: true}, classifier: {kind: siamese}}
  # The full model, which edits a sentence only until its decoded text has the style.
  latent-c-s-stop:
    method: latent
    autoencoder: {contrastive: true}
    classifier: {kind: siamese}
    editing: {stop: output, confidence: 0.99, other_confidences: [0.97, 0.997], rates: [0.15], steps: [4, 6, 8, 12, 20, 36]}
  # A point of its learning curve.
  latent-c-s-48k-steps:
    method: latent
    autoencoder: {contrastive: true, train: {steps: 48000, evaluate_every: 2000}}
    classifier: {kind: siamese}

# Ma and Li's models. A corpus's `nar` overrides these, and a variant's switches override both.
nar:
  autoregressive: false
  distillation: false
  contrastive: false
  iterative: false
  vocabulary: {size: 3000, min_count: 2}
  network: {width: 128, hidden: 128, heads: 4, layers: 2, tie_output: true}
  noise: {blank: 0.0, swap: 0.02, marked: 0.8, focus: 3.0, drop: 0.1, insert: 0.03, shuffle_window: 1}
  decoding: {length_radius: 2, length_score: mean, length_cost: 0.0, extra_tokens: 5, iterations: 4}
  reconstruction_steps: 3000
  style_weight: 0.1
  temperature: 0.5
  contrast: {share: 0.3, margin: 1.0, score: mean, anchor_weight: 0.5}
  remask: 0.5
  train: {steps: 12000, batch_size: 40, learning_rate: 0.0025, warmup_steps: 200, decay: linear, beta2: 0.98, clip_norm: 2.0, evaluate_every: 500}
  selection: {accuracy: 92, sentences: 2000}

# Decode the test sources with other values than `nar.decoding`, without retraining. null keeps the model's own.
inference: {length_radius: null, length_score: null, length_cost: null, iterations: null}

# A variant of this method is a row of its own: the `weights` of a nar variant, with a `rescorer` or any of the keys of `inference`.
redecode: {weights: nar}

distill:
  teacher: ar  # for each variant with distillation that names no teacher of its own
  targets: greedy  # or sampled

# The edit model's teacher, and its tagger. docs/edit.md explains both.
search:
  order: 4
  max_edits: 4
  evidence: {regularisation: 1.0, negatable: 0.0, required: 3.0, strong: 2.0, weakest: 0.8, likeness: 0.55, safe_margin: 3.0}
  weights: {language: 1.4, style: 5.0, leftover: 3.5, similarity: 12.0, reversal: 8.0, edit_cost: 3.0, removal_cost: 4.0, neutral_cost: 5.0, insertion_cost: 4.0, shortening_cost: 5.0}

edit:
  lessons: {sentences: 40000, agreement: 0.7}
  vocabulary: {size: 10000, min_count: 3}
  tags: 2000
  network: {embedding_size: 64, width: 128, hidden: 128, heads: 4, layers: 2}
  word_dropout: 0.07
  unknown_limit: 0.4
  choice: {leniency: 0.1, sure: 0.4, versatility: 2.5, fit: 5.0, style: 2.0, echo: 0.01, deletion: 0.0, give_up: 3.0, caution: 0.3}
  train: {steps: 6000, batch_size: 64, learning_rate: 0.003, warmup_steps: 100, decay: linear, beta2: 0.98, clip_norm: 5.0, evaluate_every: 6000}
  selection: {accuracy: 92, sentences: 2000}

# The variant `pretrained`. docs/pretrained.md explains it. A critic's `model` of null is a tiny untrained network.
seq2seq:
  base: {model: google/flan-t5-large, revision: 0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a}
  from_default: false
  lowercase: auto
  critic:
    base: {model: distilbert/distilroberta-base, revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b, frozen: 0.5}
    train: {steps: 600, batch_size: 16, learning_rate: 0.00015, warmup_steps: 45, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 600}
  pairs: {sentences: 5000, style: 0.8, fluency: 0.5, overlap: 0.4, refilled: 6000}
  epochs: 2.0
  train: {steps: 360, batch_size: 16, learning_rate: 0.001, warmup_steps: 20, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 180}
  decoding:
    beam: 4
    offers: 4
    enough: 0.8
    min_confidence: 0.5
    calibration: {weights: {bias: 0.8, doubt: -1.8, turned: 0.5, added: 0.9}}  # near the default model's

# The variant `llm`: a large language model. docs/llm.md explains it. Its server and key come from the environment.
llm:
  model: null  # as the server names it
  styles: {}  # each as NAME: WORDS, in place of its name or of the words for a built-in style
  examples: []  # each as {source: ..., target: ..., to: STYLE}
  temperature: 0.0
  reply_tokens: 256

# Fan et al.'s models. docs/latent.md explains them. Variants with the same `autoencoder` switches share one.
latent:
  retrieval:
    embedding: {model: sentence-transformers/all-MiniLM-L6-v2, revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41, sentences: 30000, seed: 107}
    pairs: {threshold: 0.6, exact_up_to: 50000, probes: 32, recall_queries: 1000}
  autoencoder:
    contrastive: false
    vocabulary: {size: 2000, min_count: 2}
    network: {width: 128, hidden: 256, heads: 4, encoder_layers: 2, decoder_layers: 2, encoder_dropout: 0.1, decoder_dropout: 0.1, latent_size: 256, centre: true, position_gates: 0, tie_output: true}
    label_smoothing: 0.0
    noise: 0.0
    contrast: {weight: 0.3, temperature: 0.1, batch_size: 24, reduction: mean}
    extra_tokens: 5
    dev_sentences: 1000
    train: {steps: 16000, batch_size: 48, learning_rate: 0.003, warmup_steps: 200, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 1000}
  classifier:
    kind: mlp  # or siamese
    sentences: 30000
    noise: 0.0
    mlp:
      hidden: [100, 50]
      train: {steps: 2000, batch_size: 128, learning_rate: 0.001, warmup_steps: 0, decay: linear, beta2: 0.999, clip_norm: 5.0, evaluate_every: 500}
    siamese:
      extractor: [256, 256, 128]
      predictor: 100
      dropout: 0.3
      temperature: 0.1
      positives: 10
      negatives: 10
      train: {steps: 1500, batch_size: 128, learning_rate: 0.003, warmup_steps: 0, decay: linear, beta2: 0.999, clip_norm: 5.0, evaluate_every: 500}
  editing:
    optimizer: adam    # adam, fgim or steady
    stop: never   # latent, output or never
    confidence: 0.9
    other_confidences: [0.87, 0.93, 0.96]
    rates: [0.1, 0.15, 0.2, 0.25, 0.3, 0.4]
    steps: [2, 4, 6, 8, 11, 14, 18, 24, 32, 48]
    fgim: {weights: [2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], steps: 5, decay: 0.9}
  selection: {accuracy: 90, sentences: 1000}
  robustness: {rate: 0.05, steps: [1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 26, 40, 60]}

# Three classifiers that never swap roles: the guide gives gradients, the selector chooses on dev, the judge scores.
guide:
  seed: 101
  vocabulary: {size: null, min_count: 2}
  embedding_size: 128
  widths: [3, 4, 5]
  filters: 100
  dropout: 0.5
  word_dropout: 0.05
  train: {steps: 4000, batch_size: 64, learning_rate: 0.002, warmup_steps: 50, decay: linear, beta2: 0.999, clip_norm: 5.0, evaluate_every: 500}

selector:
  seed: 102
  vocabulary: {size: null, min_count: 2}
  embedding_size: 128
  widths: [3, 4, 5]
  filters: 100
  dropout: 0.5
  word_dropout: 0.05
  train: {steps: 4000, batch_size: 64, learning_rate: 0.002, warmup_steps: 50, decay: linear, beta2: 0.999, clip_norm: 5.0, evaluate_every: 500}

judges:
  textcnn:
    seed: 103
    vocabulary: {size: null, min_count: 2}
    embedding_size: 128
    widths: [3, 4, 5]
    filters: 100
    dropout: 0.5
    word_dropout: 0.05
    train: {steps: 8500, batch_size: 64, learning_rate: 0.002, warmup_steps: 50, decay: linear, beta2: 0.999, clip_norm: 5.0, evaluate_every: 500}
  fasttext: {seed: 104, dimension: 16, epochs: 5, learning_rate: 0.1, word_ngrams: 2, buckets: 1000000}
  gru:
    seed: 105
    vocabulary: {size: 5000, min_count: 2}
    embedding_size: 128
    hidden: 512
    dropout: 0.1
    train: {steps: 1200, batch_size: 64, learning_rate: 0.004, warmup_steps: 50, decay: linear, beta2: 0.999, clip_norm: 2.0, evaluate_every: 400}
  ngram: {order: 5}
  vectors: {seed: 106, dimension: 100, epochs: 5, min_count: 2}

# `model` is a name on huggingface.co or a local folder. null in place of an entry leaves its column blank.
pretrained:
  similarity: {model: sentence-transformers/all-MiniLM-L6-v2, revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
  fluency: {model: distilbert/distilgpt2, revision: 2290a62682d06624634c1f46a6ad5be0f47f38aa}

yardsticks: {append_words: 2, delete_ratio: 5.0, smoothing: 1.0}

corpora:
  demo:
    data: {source: demo, sentences: 3000, held_out: 50, seed: 0}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search: {}
    edit: {}
    latent: {autoencoder: {}}
    seq2seq: {}
    llm: {}
    redecode: {}
  yelp:
    data: {source: yelp}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search: {}
    edit: {}
    latent: {autoencoder: {}}
    seq2seq: {}
    llm: {}
    redecode: {}
  yelp-small:
    data: {source: yelp-small}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search: {}
    edit: {tags: 500, network: {width: 64, hidden: 64, heads: 2, layers: 1}}
    latent: {autoencoder: {}}
    seq2seq: {}
    llm: {}
    redecode: {}
  yelp-quick:
    data: {source: yelp-small, test_step: 2, released: [Ma and Li, Fan et al., Lai et al.]}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {selection: {sentences: 400}}
    search: {}
    edit: {lessons: {sentences: 15000}, tags: 500, network: {width: 64, hidden: 64, heads: 2, layers: 1}, train: {steps: 2500, evaluate_every: 2500}}
    latent: {autoencoder: {train: {steps: 2500}}, selection: {sentences: 400}}
    seq2seq: {}
    llm: {}
    redecode: {}
  yelp-long:  # yelp-small's text, under a name of its own for the published results of the profile `long`
    data: {source: yelp-small}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search: {}
    edit: {tags: 500, network: {width: 64, hidden: 64, heads: 2, layers: 1}}
    latent: {autoencoder: {}}
    seq2seq: {}
    llm: {}
    redecode: {}
  yelp-quarter:  # a quarter of yelp-long's text, for the learning curve
    data: {source: yelp-small, train_step: 4, released: [Ma and Li]}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search: {}
    edit: {}
    latent: {autoencoder: {}}
    seq2seq: {}
    llm: {}
    redecode: {}
  amazon:
    data: {source: amazon}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search:
      evidence: {negatable: 0.3, required: -3.0, strong: 0.6, weakest: 0.3, likeness: 0.3, safe_margin: 3.0}
      weights: {style: 35.0, leftover: 15.0, similarity: 16.0}
    edit: {lessons: {agreement: 0.0}}
    latent: {autoencoder: {}}
    seq2seq: {}
    llm: {}
    redecode: {}
  amazon-small:
    data: {source: amazon-small}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search:
      evidence: {negatable: 0.3, required: -3.0, strong: 0.6, weakest: 0.3, likeness: 0.3, safe_margin: 3.0}
      weights: {style: 35.0, leftover: 15.0, similarity: 16.0}
    edit: {lessons: {sentences: 15000, agreement: 0.0}, train: {steps: 2000, evaluate_every: 2000}}
    latent:
      autoencoder: {contrast: {batch_size: 32}, train: {steps: 3500, batch_size: 64}}
      editing: {confidence: 0.7, other_confidences: [0.65, 0.75, 0.8]}
      selection: {accuracy: 80}
    seq2seq: {}
    llm: {}
    redecode: {}
  amazon-long:  # amazon-small's text, likewise
    data: {source: amazon-small}
    outside:
      model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      labels: {negative: NEGATIVE, positive: POSITIVE}
    nar: {}
    search:
      evidence: {negatable: 0.3, required: -3.0, strong: 0.6, weakest: 0.3, likeness: 0.3, safe_margin: 3.0}
      weights: {style: 35.0, leftover: 15.0, similarity: 16.0}
    edit: {lessons: {agreement: 0.0}, selection: {accuracy: 80}}
    latent: {autoencoder: {}, selection: {accuracy: 80}}
    seq2seq: {}
    llm: {}
    redecode: {}
  paradetox:
    data: {source: paradetox, held_out: 1000, seed: 0}
    outside: null
    nar: {reconstruction_steps: 1000, train: {steps: 2000, batch_size: 64, learning_rate: 0.002}}
    search:
      evidence: {required: -1.0, strong: 0.7, weakest: 0.5, safe_margin: 2.5}
      weights: {language: 0.5, style: 2.0, leftover: 3.0, similarity: 0.0, reversal: 0.0, edit_cost: 0.0, removal_cost: 1.0, neutral_cost: 4.5, insertion_cost: 8.0, shortening_cost: 0.0}
    edit: {lessons: {agreement: 0.0}, choice: {leniency: 0.002, sure: 0.1, versatility: 0.0, fit: 0.0, deletion: 0.3, give_up: 99.0, caution: 0.0}, vocabulary: {min_count: 2}, unknown_limit: 1.0, 
        train: {steps: 1200, evaluate_every: 600}}
    latent: {autoencoder: {}}
    seq2seq: {lowercase: true}  # Only its neutral side has capitals.
    llm: {}
    redecode: {}
  paradetox-long:  # paradetox's text, likewise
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
    latent: {autoencoder: {}}
    seq2seq: {lowercase: true}
    llm: {}
    redecode: {}
  gyafc:
    data: {source: gyafc, folder: null, domain: Family_Relationships}  # folder: the path of your GYAFC_Corpus
    outside: null
    nar: {train: {batch_size: 32}}
    search: {}
    edit: {}
    latent: {autoencoder: {}}
    seq2seq: {}
    llm: {}
    redecode: {}

# Written by `restyle sync` from the grid. Do not edit.
jobs:
  corpora:
    long-yelp-long: {corpus: yelp-long, dir: data/long/yelp-long, origin: src/restyle/corpora/sources.tsv}
  teach:
    long-yelp-long-edit-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: edit, seed: 1}
  read_pairs: {}
  nar: {}
  distill: {}
  nar_kd: {}
  search:
    long-yelp-long-edit-search-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: edit-search, seed: 1}
  edit:
    long-yelp-long-edit-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: edit, seed: 1}
  retrieval: {}
  autoencoder: {}
  autoencoder_cl: {}
  latent: {}
  sweep_latent: {}
  seq2seq:
    long-yelp-long-pretrained-supervised-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: pretrained-supervised, seed: 1, pairs: data/long/yelp-long/held-out.txt}
    long-yelp-long-pretrained-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: pretrained, seed: 1, pairs: data/long/yelp-long/taught/edit-s1.jsonl}
  take_default:
    long-yelp-long-default-supervised-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: default-supervised, seed: 1}
  llm: {}
  redecode: {}
  rescore: {}
  transfer:
    long-yelp-long-default-supervised-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: default-supervised, seed: 1}
    long-yelp-long-pretrained-supervised-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: pretrained-supervised, seed: 1}
    long-yelp-long-pretrained-s1: {corpus: yelp-long, dir: data/long/yelp-long, variant: pretrained, seed: 1}
  agreement: {}
  tabulate:
    long: {corpora: yelp-long}
