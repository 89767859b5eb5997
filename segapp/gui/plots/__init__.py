"""The tabs under the image, each a module with a `Tab`."""
