/* The loops for booleans and integers. */
#include "host/typed.h"

#include "host/philox.h"

#define DTYPE BOOL
#define ELEMENT uint8_t
#define PART uint8_t
#define UNSIGNED uint8_t
#define KIND IS_INTEGRAL
#define FORM LOGIC_FORM
#include "host/typed_loops.h"

#define DTYPE I8
#define ELEMENT int8_t
#define PART int8_t
#define UNSIGNED uint8_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define DTYPE I16
#define ELEMENT int16_t
#define PART int16_t
#define UNSIGNED uint16_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define DTYPE I32
#define ELEMENT int32_t
#define PART int32_t
#define UNSIGNED uint32_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define DTYPE I64
#define ELEMENT int64_t
#define PART int64_t
#define UNSIGNED uint64_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define DTYPE U8
#define ELEMENT uint8_t
#define PART uint8_t
#define UNSIGNED uint8_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define DTYPE U16
#define ELEMENT uint16_t
#define PART uint16_t
#define UNSIGNED uint16_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define DTYPE U32
#define ELEMENT uint32_t
#define PART uint32_t
#define UNSIGNED uint32_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define DTYPE U64
#define ELEMENT uint64_t
#define PART uint64_t
#define UNSIGNED uint64_t
#define KIND IS_INTEGRAL
#define FORM INTEGER_FORM
#include "host/typed_loops.h"
