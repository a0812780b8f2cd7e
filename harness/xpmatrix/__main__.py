from xpmatrix.cli import main

raise SystemExit(main())
