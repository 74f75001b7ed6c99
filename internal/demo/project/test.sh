. ./leap.sh
status=0
check() {
	if is_leap "$1"; then got=leap; else got=common; fi
	if [ "$got" = "$2" ]; then echo "ok   $1 is $2"; else echo "FAIL $1: got $got, want $2"; status=1; fi
}
check 2023 common
check 2024 leap
check 1900 common
check 2000 leap
exit $status
