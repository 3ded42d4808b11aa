package disk

import "testing"

func TestPythonGetsWhatARealFolderGivesIt(t *testing.T) {
	compareWithAFolder(t, "python3", "-B", "-Xutf8", "testdata/differential.py")
}
