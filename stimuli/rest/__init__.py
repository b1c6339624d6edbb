from stimuli.rest.look import RestLook

__all__ = ["RestLook"]
