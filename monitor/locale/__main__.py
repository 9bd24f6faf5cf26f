"""Refreshes every .po file, and lists what is left to translate."""

from monitor.locale.messages import FOLDER, refresh

if __name__ == "__main__":
    for path in FOLDER.glob("*.po"):
        for message in refresh(path):
            print(f"{path.name}: not translated: {message}")
