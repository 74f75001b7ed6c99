package effect

import (
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

// formats handles the programs that lay out or erase disks. They may still list
// disks, and work on an image file.
func (c *call) formats() bool {
	const formatters argv.List = `mkfs* mke2fs mkswap mkdosfs mkntfs newfs* wipefs blkdiscard fdisk sfdisk cfdisk gdisk sgdisk
		parted cryptsetup pvcreate pvremove vgremove lvremove diskutil diskpart badblocks hdparm nvme zpool mdadm`
	drive := func(arg string) bool { return len(arg) == 2 && arg[1] == ':' }
	if !formatters.Matches(c.name) && (c.name != "format" || !slices.ContainsFunc(c.args, drive)) {
		return false
	}
	o := argv.Parse(c.args, "-t -L")
	image := len(o.Operands) > 0 && !slices.ContainsFunc(o.Operands, func(arg string) bool {
		return !argv.List("*.img *.raw *.iso").Matches(arg)
	})
	lists := strings.HasSuffix(c.name, "disk") && o.Has("-l --list") || argv.List("list info status").Has(o.Operand(0))
	if c.Risk = "works on disks"; !image && !lists {
		c.Floor = "formats or erases a disk"
	}
	c.mention(Mention, c.args)
	if image {
		c.touch(Overwrite, o.Operands...)
	}
	return true
}
