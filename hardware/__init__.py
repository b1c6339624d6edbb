"""The devices of a lab behind small interfaces, and virtual stand-ins for them."""
