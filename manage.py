#!/usr/bin/env python
from litebot.cli import main

if __name__ == "__main__":
    main()
