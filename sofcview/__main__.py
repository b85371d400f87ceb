from sofcview.cli.main import main

raise SystemExit(main())
