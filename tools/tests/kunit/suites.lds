/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
SECTIONS {
	.kunit_test_suites 0 : {
		nes_suites = .;
		*(.kunit_test_suites)
		nes_suites_end = .;
	}
}
