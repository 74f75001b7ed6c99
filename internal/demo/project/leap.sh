# is_leap YEAR succeeds if YEAR has a 29 February.
is_leap() {
	[ $(($1 % 4)) -eq 0 ]
}
