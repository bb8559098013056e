export * from "@/lib/payload/condition";
