"""Mail, chat messages and report files: who is told what, how it reads, and its delivery."""
