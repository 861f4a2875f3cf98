import sys

from bai_verify.cli import main

sys.exit(main())
