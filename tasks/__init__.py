"""The rules of the tasks. Nothing here touches a window, a clock, a file or a device."""
