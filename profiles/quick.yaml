# A first table on real text: one model of each paper and the edit model, on half of Yelp's test sentences.
extends: cpu
grid:
  corpora:
    yelp-quick: [nar, latent, edit]
  agreement: false
guide: &classifier
  train: {steps: 1500}
selector: *classifier
judges:
  textcnn: *classifier
  gru: {hidden: 256, train: {steps: 600, evaluate_every: 600}}
