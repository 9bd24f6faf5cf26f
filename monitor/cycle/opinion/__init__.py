"""The second opinion: a language model decides the doubtful places, for users who have one."""
