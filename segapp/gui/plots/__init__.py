"""The tabs under the image: `details` holds them, and each is a module with a `Tab`."""
