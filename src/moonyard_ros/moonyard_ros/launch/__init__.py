"""Which processes make up an instance, and starting and stopping them."""
