"""The daemon: its loop, its timetable, and how it talks to the system."""
