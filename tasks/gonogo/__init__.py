"""The social and monetary Go/No-Go tasks of Thompson and Westwater."""
