#!/bin/sh
# Adds the sofcview in this folder to this user's menu of programs.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
# Within quotes these need a backslash, which the file's own format doubles.
quoted=$(printf %s "$here" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
mkdir -p "$menu"
cat >"$menu/sofcview.desktop" <<END
[Desktop Entry]
Type=Application
Name=sofcview
Comment=Anodes in 3D from one SEM image, and the topology of STEM images
Exec="$quoted/sofcview" %F
Icon=$here/_internal/sofcview/resources/icon.png
Categories=Science;
MimeType=image/tiff;
END
echo "Added $menu/sofcview.desktop. Delete that file to take sofcview out of the menu."
