inputs:
  image: {type: real[H, W]}
