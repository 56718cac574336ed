/* UTF-8, which JSON and XML require and drivers do not promise. */
#ifndef TOOLS_UTF8_H
#define TOOLS_UTF8_H

/* The length of the character that starts at `bytes`, in a string, or 0 if it is not UTF-8. */
int utf8_length(const unsigned char *bytes);

#endif
