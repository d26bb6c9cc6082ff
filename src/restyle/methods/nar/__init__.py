"""Ma and Li (2021), Exploring Non-Autoregressive Text Style Transfer."""
