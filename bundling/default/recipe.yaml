# The default model's settings. stages/default/recipe.py explains them.
teaching:
  base: {model: google/flan-t5-large, revision: 0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a}
  rank: 16
  seed: 1
  ignores_capitals: [negative, positive, neutral]
  written: {long/sentiment-*.txt: 1900, '*/toxicity.txt': 600, '*/formality-messy.txt': 400}
  dev: 160

# The draft learns from as many of the pairs as fit in its steps, each once.
draft: {steps: 600, batch_size: 16, learning_rate: 0.0015, warmup_steps: 20, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 100}
finish: {steps: 660, batch_size: 16, learning_rate: 0.001, warmup_steps: 20, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 220}

refine: {steps: 1390, batch_size: 16, learning_rate: 0.0007, warmup_steps: 30, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 350}

refining:
  written: {long/casual-*.txt: 1500, long/formality-s*.txt: 1100}
  written_unchanged: 500
  real_unchanged: 1800
  dev: 150

to_grade:
  draft:
    restaurants: {positive: 300, negative: 260, formal: 80}
    films: {positive: 280, negative: 240, informal: 130}
    software: {formal: 240, informal: 120, neutral: 60}
    requests: {formal: 120, informal: 90}
    news: {formal: 140, informal: 130, neutral: 540}
  finish:
    news: {neutral: 900, formal: 250, informal: 250}
    films: {positive: 300, negative: 200, informal: 250}
    restaurants: {positive: 250, negative: 200, formal: 100}
    software: {formal: 300, informal: 130, neutral: 70}
    requests: {formal: 150, informal: 70}
    long/sentiment-goods: {positive: 200, negative: 120}
    long/sentiment-products: {positive: 130, negative: 90}
    long/sentiment-places: {positive: 120, negative: 90}
    long/formality-support: {formal: 220}
    long/formality-social: {formal: 180}
    long/casual-news: {informal: 220}
    long/casual-features: {informal: 220}
    long/casual-office: {informal: 160}

decoding:
  beam: 4
  offers: 4
  keeps_negation: [formal, informal, neutral]
  cannot_judge: {neutral: threats or hate}
  english_only: true

# `enough` ends the search for rewrites, so it must not be under the threshold that is chosen.
choice: {enough: 0.95, hopeless: 0.5, precision: 0.93, unchanged: 0.96}
