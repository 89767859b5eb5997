"""Reading images, and writing what is made of them."""
