"""Input size limits. Each is well above realistic use."""

MAX_IMAGE_PIXELS = 50_000_000
MAX_PANELS = 100
MAX_CONTOURS = 1_500  # outer contours and holes in one panel
MAX_UNPACKED_BYTES = 64_000_000  # of the `image` array in an .npz
MAX_DIRECTORY_FILES = 2_000
MIN_PANEL_SIDE = 8
MAX_FILE_BYTES = 256_000_000  # of one file of a data set
MAX_TABLE_BYTES = 1_000_000_000
MAX_HEADER_LINE = 20  # the last line on which a table's header may be
MAX_RULE_LENGTH = 10_000  # characters
MAX_RULE_DEPTH = 40
MAX_RULE_FILE_BYTES = 1_000_000
MAX_RULE_FILE_DEPTH = 8
MIN_GENERATED_SIDE, MAX_GENERATED_SIDE = 32, 2_048
MAX_SHEET_COMPONENTS = 10_000  # connected components on a sheet

# Larger images are downsampled to these sides, not rejected.
WORKING_PANEL_SIDE = 1_024
WORKING_SHEET_SIDE = 2_400
