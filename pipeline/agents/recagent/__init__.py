"""RecAgent (Wang et al., 2023): viewers played by a language model, who remember and talk."""
