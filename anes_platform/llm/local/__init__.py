"""The local scorer. It imports only torch, transformers and numpy, to run on a bare GPU host."""
