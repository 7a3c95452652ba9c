"""Read digital elevation models (DEMs), and crop a world's terrain from them."""
