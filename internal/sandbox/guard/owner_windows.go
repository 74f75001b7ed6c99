package guard

import "os"

// giveToFolderOwner has nothing to do where a new file inherits its folder's rights.
func giveToFolderOwner(*os.Root, string) error { return nil }
