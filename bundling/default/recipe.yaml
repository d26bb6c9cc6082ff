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

decoding:
  beam: 4
  offers: 4
  keeps_negation: [formal, informal, neutral]
  cannot_judge: {neutral: threats or hate}
  english_only: true

choice: {enough: 0.9, hopeless: 0.5, precision: 0.93, unchanged: 0.96}
