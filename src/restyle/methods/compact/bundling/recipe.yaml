# The default model's settings, as the section `compact` of params.yaml has them.
base: {model: facebook/bart-base, revision: aadd2ab0ae0c8268c7c9693540e9904811f36177}
size: {decoder_layers: [0, 1, 5], vocabulary: 18000, levels: 4.2}
frozen_layers: 2
epochs: 1.0
train: {steps: 5000, batch_size: 32, learning_rate: 0.00012, warmup_steps: 30, decay: linear, beta2: 0.98, clip_norm: 1.0, evaluate_every: 250}
decoding:
  beam: 3
  min_confidence: 0.55
  ignores_capitals: [negative, positive, neutral]
  cannot_judge: {neutral: threats or hate}
  english_only: true
