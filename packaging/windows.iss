; Inno Setup's recipe for the Windows installer. build.py runs it. It has never been run.
[Setup]
AppName=sofcview
AppVersion={#Version}
DefaultDirName={autopf}\sofcview
DisableProgramGroupPage=yes
LicenseFile=..\LICENSE
; Many who use a lab's computer are not its administrator.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
UninstallDisplayIcon={app}\sofcview-window.exe

[InstallDelete]
; An earlier version's libraries would be loaded beside ours.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\sofcview\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\sofcview"; Filename: "{app}\sofcview-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.sofc"; ValueType: string; ValueData: "sofcview.Project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\sofcview.Project"; ValueType: string; ValueData: "sofcview project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\sofcview.Project\shell\open\command"; ValueType: string; ValueData: """{app}\sofcview-window.exe"" ""%1"""

[Run]
Filename: "{app}\sofcview-window.exe"; Description: "Open sofcview"; Flags: postinstall nowait skipifsilent
