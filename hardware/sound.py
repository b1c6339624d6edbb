"""The tone that tells a participant to open their eyes. Its timing is not exact."""

from hardware.errors import DeviceError

TONE_HZ, TONE_S, FADE_S, AMPLITUDE, SAMPLE_HZ = 660, 0.6, 0.05, 0.3, 48_000


def play_tone(*, silent: bool = False, wait: bool = False) -> None:
    """Play on the system's default output. A `silent` tone only tests that it opens."""
    remedy = "Connect a speaker or headphones, or set tone = false in the protocol."
    try:
        import sounddevice
    except OSError:
        raise DeviceError("The sound library PortAudio does not load.", "Install libportaudio2.") from None
    import numpy as np

    times_s = np.arange(1 if silent else round(TONE_S * SAMPLE_HZ)) / SAMPLE_HZ
    # Fading in and out avoids a click, which would startle.
    envelope = np.minimum(1, np.minimum(times_s, TONE_S - times_s) / FADE_S)
    try:
        sounddevice.play(
            AMPLITUDE * envelope * np.sin(2 * np.pi * TONE_HZ * times_s), SAMPLE_HZ, blocking=wait
        )
    except sounddevice.PortAudioError:
        raise DeviceError("The tone cannot be played: no sound output opens.", remedy) from None
