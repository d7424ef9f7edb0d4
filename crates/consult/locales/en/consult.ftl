list_file_invalid = { $file }: { $cause }
