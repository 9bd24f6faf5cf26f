"""`python -m monitor` is the `samepage` command."""

from monitor.cli import main

if __name__ == "__main__":
    main(prog_name="samepage")
