/* Writing JSON to standard output. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

/* Prints any bytes as a JSON string. Those that are not UTF-8 become U+FFFD. */
void json_print_string(const char *string);

#endif
