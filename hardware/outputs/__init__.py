"""The devices that carry markers to a recording. Each raises DeviceError when it fails."""
