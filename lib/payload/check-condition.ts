export * from "@/lib/payload/check-target";
