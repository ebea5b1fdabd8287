#!/bin/sh
# Usage: Capture CONFIG-FILE SERIES [POINT [last]]
# Saves the resources on stdin as SERIES.N, where N counts the earlier files of the series, and passes them on.
number=0
while [ -e "$KRM_PATCH_CAPTURE/$2.$number" ]; do number=$((number + 1)); done
file=$KRM_PATCH_CAPTURE/$2.$number
if [ -z "$3" ]; then
    command -p tee "$file"
    exit
fi

# With a POINT, the file starts with its name, and each resource that has no trace id is given one. kustomize sorts
# keys and gives each resource an annotation of its own, which so marks the place. The last point ends the build.
export LC_ALL=C file number point="$3" last="$4"
command -p awk '
function emit(line) {
    print line > ENVIRON["file"]
    if (ENVIRON["last"] == "") print line
}
BEGIN {
    trace = "    internal.config.kubernetes.io/krm-patch-trace: "
    print "# " ENVIRON["point"] > ENVIRON["file"]
}
/^[^ ]/ { in_metadata = $0 == "metadata:"; has_trace = 0 }
in_metadata && index($0, trace) == 1 { has_trace = 1 }
in_metadata && !has_trace && index($0, "    kustomize.config.k8s.io/id: ") == 1 {
    emit(trace "t" ENVIRON["number"] "-" NR)
}
{ emit($0) }
' && [ -z "$last" ]
