"""Runs Samepage as a daemon, with a timetable of jobs, a log and systemd's notifications."""
