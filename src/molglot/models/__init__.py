"""Local, API and baseline models, behind the Generator and Embedder protocols."""
